"""Where things are, and how to build them."""

import argparse
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("COURSE_BUILD_DIR") or ROOT / "build")

# What a command's add_parser() is given to make its own parser with.
NewParser = Callable[..., argparse.ArgumentParser]


class CourseError(Exception):
    """A failure that one line explains."""


def stage_number(name: str) -> int:
    """Reads 3, 03 or stage03_threadpool. Stage 0 is the server of chapter 0."""
    match = re.fullmatch(r"(?:stage)?0?([0-8])(?:_[a-z]+/?)?", name)
    if not match:
        raise argparse.ArgumentTypeError(f"no stage '{name}'; choose 0 to 8")
    return int(match[1])


def build_program(name: str) -> Path:
    """Installs what the program needs, builds it, and returns its path."""
    subprocess.run(["bash", ROOT / "tools/build.sh", name], check=True)
    return BUILD / "bin" / name


def build_demo(stage: int) -> Path:
    return build_program(f"stage{stage:02}_demo")
