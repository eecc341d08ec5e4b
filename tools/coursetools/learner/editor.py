"""Tells clangd how the files in a learner's folder are compiled."""

import os
from pathlib import Path

from coursetools.project import ROOT
from coursetools.stages import Stage

COURSE_FLAGS = ROOT / ".vscode/compile_flags.txt"  # The same, for the stages themselves.
FLAGS = Path(".course/compile_flags.txt")


def editor_files(stage: Stage, folder: Path) -> dict[Path, str]:
    """The paths are relative, so that the course's folder may be moved."""
    here = (folder / FLAGS).parent.resolve()
    flags = ["-I../include"]
    for flag in COURSE_FLAGS.read_text().split():
        if flag.startswith("-I../"):
            path = flag.removeprefix("-I../")
            if path.split("/")[0] > stage.name:
                continue  # A stage cannot use a later one.
            flag = "-I" + os.path.relpath(ROOT / path, here)
        flags.append(flag)
    return {FLAGS: "\n".join(flags) + "\n",
            Path(".clangd"): f"CompileFlags:\n  CompilationDatabase: {FLAGS.parent}\n"}
