"""The bug hunts, which are the stages' bugs/NAME.patch."""

from dataclasses import dataclass
from pathlib import Path

from coursetools.learner.code import Files
from coursetools.learner.folders import Exercise
from coursetools.learner.patches import PatchFile, apply_patch
from coursetools.stages import PRACTICE, STAGES, Stage


@dataclass(frozen=True)
class Hunt:
    name: str
    stage: Stage
    symptom: str
    test: str  # A GoogleTest filter that shows the symptom.
    hints: tuple[str, ...]
    explanation: str
    patch: str

    @property
    def folder(self) -> Path:
        return PRACTICE / "bugs" / self.name

    def planted(self) -> Files:
        return apply_patch(self.patch, self.stage.code())

    def exercise(self) -> Exercise:
        """The folder has the whole stage, or it would show where the mistake is."""
        given = self.planted()
        return Exercise(self.stage, self.folder, given, frozenset(given), is_hunt=True)


def _read(stage: Stage, path: Path) -> Hunt:
    file = PatchFile.read(path)
    return Hunt(path.stem, stage, file.one("Symptom"), file.one("Test"), file.all("Hint"),
                file.one("Explanation"), file.diff)


def all_hunts() -> list[Hunt]:
    return [_read(stage, path) for stage in STAGES
            for path in sorted(stage.folder.glob("bugs/*.patch"))]
