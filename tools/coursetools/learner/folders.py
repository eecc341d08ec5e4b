"""A learner's folder: some files of a stage, and a record of what it was made from.

    include/, src/          The learner's. A file here takes the place of the course's.
    .course/record.json     The whole stage as it was given. It holds no solution.
    .course/compile_flags.txt, .clangd    For the editor.
    .passed                 What passed at the last check.
"""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from coursetools.learner.changes import Changes
from coursetools.learner.code import Files, encode, read_code
from coursetools.learner.editor import editor_files
from coursetools.project import CourseError
from coursetools.stages import Stage, shown

RECORD = Path(".course/record.json")
PASSED = ".passed"


@dataclass(frozen=True)
class Record:
    given: Files
    changes: Changes  # Those that `given` has in it already.
    notes: dict[str, str] = field(default_factory=dict)  # By function: what has changed.
    earlier: str = ""  # The name of the folder's copy from before the last update.

    @staticmethod
    def read(folder: Path) -> "Record | None":
        if not (folder / RECORD).exists():
            return None
        try:
            saved = json.loads((folder / RECORD).read_text())
            return Record({Path(name): text for name, text in saved["given"].items()},
                          Changes(**saved["changes"]), saved["notes"], saved["earlier"])
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(f"{shown(folder / RECORD)} is damaged ({error}); "
                              "delete it and try again") from None

    def to_json(self) -> str:
        given = {str(name): text for name, text in self.given.items()}
        return json.dumps(asdict(self) | {"given": given}, indent=1) + "\n"


@dataclass(frozen=True)
class Exercise:
    """What today's course gives a learner: a stage to write, or a bug to hunt."""

    stage: Stage
    folder: Path
    given: Files
    handed_over: frozenset[Path]  # The files that a new folder has.
    is_hunt: bool = False

    def make_folder(self) -> bool:
        """Returns False if it exists."""
        files = {name: self.given[name] for name in self.handed_over}
        files[RECORD] = Record(self.given, Changes.of(self.stage)).to_json()
        return hand_over(self.folder, files | editor_files(self.stage, self.folder))

    def completed(self, files: Files) -> Files:
        """Adds the files that the folder lacks, except a .cpp that was removed."""
        return {name: text for name, text in self.given.items()
                if name.suffix != ".cpp" or name not in self.handed_over} | files

    def code(self) -> Files:
        return self.completed(read_code(self.folder))


def write_file(path: Path, text: str) -> None:
    """Whoever reads `path`, even after a power cut, finds the old text or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    with draft.open("wb") as file:
        file.write(encode(text))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def hand_over(folder: Path, files: Files) -> bool:
    """Makes a folder, whole or not at all. Returns False if it exists."""
    if os.path.lexists(folder):
        return False
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".new-") as scratch:
        draft = Path(scratch, folder.name)
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(encode(text))
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise
            return False  # Another command has just made it.
    return True


def record_passed(folder: Path, names: list[str]) -> None:
    (folder / PASSED).write_text(" ".join(names))


def passed_in(folder: Path) -> list[str]:
    return (folder / PASSED).read_text().split() if (folder / PASSED).exists() else []
