"""What every experiment is given: the options, a folder to work in, and two cores."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coursetools.project import BUILD, ROOT, CourseError

Row = dict[str, Any]

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, CLIENT_CORE = CORES[0], CORES[-1]


def build(target: str) -> None:
    command = ["bash", str(ROOT / "tools/build.sh"), target, "-DCOURSE_BENCH=ON"]
    subprocess.run(command, check=True)


@dataclass
class Lab:
    work: Path
    rounds: int = 1
    seconds: float | None = None
    servers: list[str] = field(default_factory=list)  # Empty means the usual ones.
    flags: list[str] = field(default_factory=list)  # More flags for our server.
    clients: list[int] = field(default_factory=list)
    webbench: Path | None = None
    may_build: bool = True
    missing: list[str] = field(default_factory=list)  # Peers that this system lacks.
    server: Path | None = None  # A learner's, in place of the course's.
    commands: dict[str, str] = field(default_factory=dict)
    _built: set[str] = field(default_factory=set)

    def program(self, name: str) -> Path:
        if name == "webserver" and self.server:
            return self.server
        if self.may_build and name not in self._built:
            build(name)
            self._built.add(name)
        path = BUILD / "bin" / name
        if not path.exists():
            raise CourseError(f"{path} is not built; leave out --no-build")
        return path

    def chosen(self, names: list[str]) -> list[str]:
        if self.servers:
            return [name for name in names if name in self.servers]
        return [name for name in names if name not in self.missing]

    def record(self, label: str, text: str) -> None:
        """Keeps a command or a configuration, without this machine's paths."""
        text = text.replace(str(self.work), "$WORK")
        self.commands[label] = re.sub(r"^/\S*/", "", text)


def progress(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {text}", file=sys.stderr, flush=True)
