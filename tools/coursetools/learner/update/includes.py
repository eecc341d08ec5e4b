"""Rewrites a learner's #include for headers that have moved, or files that have."""

import os
from pathlib import Path

from coursetools.learner.update.versions import Versions
from coursetools.stages import STAGES


class Includes:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._headers = {path.relative_to(stage.folder / "include") for stage in STAGES
                         for path in stage.folder.glob("include/**/*.h")}

    def place_of(self, added: Path) -> Path:
        """A file of the learner's own stays, unless the course now has one there."""
        taken = added in self._versions.new.files
        return added.with_name(f"my_{added.name}") if taken else added

    def today(self, argument: str, old_file: Path, new_file: Path) -> list[str]:
        """What to include in `new_file` for `#include argument` in `old_file`."""
        header = Path(argument[1:-1])
        beside = Path(os.path.normpath(old_file.parent / header))
        if beside in self._versions.added_files:
            return [f'"{os.path.relpath(self.place_of(beside), new_file.parent)}"']
        if "include" / header in self._versions.added_files:
            return [f'"{self.place_of("include" / header).relative_to("include")}"']
        if header.parent.parts[:1] not in [(stage.module,) for stage in STAGES]:
            return [argument]
        found = {moved for moved in self._headers
                 if (moved.parts[0], moved.name) == (header.parts[0], header.name)}
        if home := self._versions.file_today("include" / header):
            found.add(home.relative_to("include"))  # It was split, or has a new name.
        return [f'"{moved}"' for moved in sorted(found)]
