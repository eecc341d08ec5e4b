"""Reads and applies a patch file: some fields, an empty line, and a unified diff."""

import email
import re
from dataclasses import dataclass
from email.message import Message
from pathlib import Path

from coursetools.project import CourseError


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
                raise CourseError(f"the patch does not fit {name}; has that been edited?")
            patched[name] = patched[name].replace(old, new)
    return patched


@dataclass(frozen=True)
class PatchFile:
    path: Path
    fields: Message
    diff: str

    @staticmethod
    def read(path: Path) -> "PatchFile":
        head, _, diff = path.read_text().partition("\n\n")
        return PatchFile(path, email.message_from_string(head), diff)

    def all(self, field: str) -> tuple[str, ...]:
        return tuple(" ".join(text.split()) for text in self.fields.get_all(field, []))

    def one(self, field: str) -> str:
        if len(self.all(field)) != 1:
            raise CourseError(f"{self.path} must have exactly one field '{field}:'")
        return self.all(field)[0]
