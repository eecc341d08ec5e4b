"""Reads the stages' bugs/NAME.patch: some fields, an empty line, and a unified diff."""

import email
import re
from dataclasses import dataclass
from pathlib import Path

from coursetools.project import CourseError
from coursetools.stages import PRACTICE, STAGES, Stage


def _side(hunk: str, marks: str) -> str:
    """The lines of a hunk before it is applied (" -") or after (" +")."""
    # An editor may have taken the space from an empty line of context.
    lines = [line[1:] for line in hunk.splitlines() if line[:1] in marks]
    return "\n".join(["", *lines, ""])


def apply_patch(patch: str, files: dict[Path, str]) -> dict[Path, str]:
    """Finds each hunk by its text alone, so that it survives edits elsewhere."""
    patched = dict(files)
    parts = re.split(r"(?m)^--- .*\n\+\+\+ b/(.*)\n", patch)
    for name, hunks in zip(map(Path, parts[1::2]), parts[2::2]):
        for hunk in re.split(r"(?m)^@@.*\n", hunks)[1:]:
            old, new = _side(hunk, " -"), _side(hunk, " +")
            if patched.get(name, "").count(old) != 1:
                raise CourseError(f"the hunt does not fit {name}; has that been edited?")
            patched[name] = patched[name].replace(old, new)
    return patched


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

    def planted(self) -> dict[Path, str]:
        return apply_patch(self.patch, self.stage.code())


def _read(stage: Stage, path: Path) -> Hunt:
    head, _, patch = path.read_text().partition("\n\n")
    fields = email.message_from_string(head)

    def every(name: str) -> tuple[str, ...]:
        return tuple(" ".join(text.split()) for text in fields.get_all(name, []))

    [symptom], [test], [explanation] = map(every, ("Symptom", "Test", "Explanation"))
    return Hunt(path.stem, stage, symptom, test, every("Hint"), explanation, patch)


def all_hunts() -> list[Hunt]:
    return [_read(stage, path) for stage in STAGES
            for path in sorted(stage.folder.glob("bugs/*.patch"))]
