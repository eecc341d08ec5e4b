"""A result file: the rows of one experiment, and all that is needed to repeat it."""

import json
import os
import platform
import re
import subprocess
import time
from pathlib import Path

from coursetools.bench.lab import CORES, Row
from coursetools.bench.processes import find
from coursetools.project import ROOT

VERSION_FLAGS = {"nginx": "-v", "h2o": "--version", "lighttpd": "-v", "wrk": "-v"}


def _first_line(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, cwd=ROOT)
    return done.stdout.partition("\n")[0]


def _field(file: Path, pattern: str) -> str:
    match = re.search(pattern, file.read_text(), re.M)
    return match[1] if match else "unknown"


def machine() -> Row:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {"cpu": _field(Path("/proc/cpuinfo"), r"^model name\s*: (.*)"),
            "cores": len(CORES), "memory_gib": round(memory / 2**30),
            "kernel": platform.release().partition("-")[0],
            "system": platform.freedesktop_os_release()["PRETTY_NAME"]}


def versions(commands: dict[str, str], build: Path) -> dict[str, str]:
    compiler = _field(build / "CMakeCache.txt", r"^CMAKE_CXX_COMPILER:\w+=(.*)")
    found = {"compiler": _first_line(compiler, "--version")}
    if (ROOT / ".git").exists():
        found["commit"] = _first_line("git", "rev-parse", "--short", "HEAD")
    for name, flag in VERSION_FLAGS.items():
        if any(label.startswith(name) for label in commands):
            number = re.search(r"\d+(\.\d+)+", _first_line(find(name), flag))
            found[name] = number[0] if number else "unknown"
    return found


def make(kind: str, rows: list[Row], command: str, commands: dict[str, str],
         build: Path) -> Row:
    """`build` is the folder in which the measured programs were built."""
    return {"kind": kind, "date": time.strftime("%Y-%m-%d"), "command": command,
            "machine": machine(), "versions": versions(commands, build),
            "commands": commands, "rows": rows}


def save(result: Row, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    rounded = json.loads(json.dumps(result), parse_float=lambda text: float(
        f"{float(text):.6g}"))
    file.write_text(json.dumps(rounded, indent=1) + "\n")
