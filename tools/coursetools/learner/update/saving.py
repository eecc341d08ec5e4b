"""Rewrites a learner's folder so that an interruption at any moment loses nothing.

First the folder is copied whole. Then a plan with every new file is saved in one step.
Only then do files change, and the next command finishes a plan that it finds.
"""

import contextlib
import fcntl
import itertools
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from coursetools.learner.folders import write_file

PLAN = Path(".course/plan.json")
Plan = dict[Path, str | None]  # A file's new text, or None to remove it.


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and PLAN.parent != path.relative_to(folder).parent}


def keep_a_copy(folder: Path) -> Path:
    """Returns the copy, which is beside the folder. An equal one is not made again."""
    folder = folder.resolve()
    for number in itertools.count(1):
        copy = folder.with_name(f"{folder.name}.before-update-{number}")
        if not os.path.lexists(copy):
            break
        if _contents(copy) == _contents(folder):
            return copy
    draft = folder.with_name(f".{folder.name}.copy")
    shutil.rmtree(draft, ignore_errors=True)  # Left by a command that was interrupted.
    shutil.copytree(folder, draft, symlinks=True)
    for path in filter(Path.is_file, draft.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())  # The copy must survive a power cut first.
    draft.rename(copy)
    return copy


def _carry_out(folder: Path, plan: Plan) -> None:
    for name, text in plan.items():
        if text is not None:
            write_file(folder / name, text)
            continue
        (folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            os.removedirs((folder / name).parent)  # Only those that are now empty.
    (folder / PLAN).unlink()


def save(folder: Path, plan: Plan) -> None:
    write_file(folder / PLAN, json.dumps({str(name): plan[name] for name in plan}))
    _carry_out(folder, plan)


def finish_interrupted(folder: Path) -> Path | None:
    """Returns the copy that it made first: the learner may have edited since."""
    if not (folder / PLAN).exists():
        return None
    copy = keep_a_copy(folder)
    plan = json.loads((folder / PLAN).read_text())
    _carry_out(folder, {Path(name): text for name, text in plan.items()})
    return copy
