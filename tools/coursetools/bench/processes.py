"""Starts programs, ends them with all their children, and reads their cost in /proc."""

import ctypes
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from coursetools.project import BUILD, CourseError

Command = Sequence[str | int | Path]
Process = subprocess.Popen[bytes]

UNPACKED = BUILD / "peers"  # The peers that are not installed on this system.


def locate(name: str) -> str | None:
    more = f"/usr/sbin:{UNPACKED}/usr/bin:{UNPACKED}/usr/sbin"
    return shutil.which(name, path=f"{os.environ['PATH']}:{more}")


def find(name: str) -> Path:
    path = locate(name)
    if not path:
        raise CourseError(f"{name} is missing; put it on the PATH, or leave out "
                          "--no-build so that apt is asked for it")
    return Path(path)


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def signal_group(process: Process, how: signal.Signals) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, how)


@contextmanager
def started(command: Command, output: Path, core: int | None = None) -> Iterator[Process]:
    """Runs a program in a process group of its own, which does not outlive the block."""
    pin = [] if core is None else ["taskset", "-c", str(core)]
    with output.open("wb") as file:
        process = subprocess.Popen(pin + words(command), stdin=subprocess.DEVNULL,
                                   stdout=file, stderr=file, start_new_session=True)
    try:
        yield process
    finally:
        signal_group(process, signal.SIGTERM)
        ends_within(process, 15)
        signal_group(process, signal.SIGKILL)
        process.wait()
        with suppress(ChildProcessError):  # The rest of its group: see adopt_orphans().
            while True:
                os.waitpid(-process.pid, 0)


def adopt_orphans() -> None:
    """WebBench leaves its thousands of children behind. If they pass to us, we can wait
    for them, and their process ids are free before the next run needs as many."""
    set_child_subreaper = 36
    ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def ends_within(process: Process, seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def becomes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def cpu_seconds(pid: int) -> float:
    """Time on a core, in the program and in the kernel, summed over its threads."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def _number(pid: int, file: str, field: str) -> int:
    text = Path(f"/proc/{pid}/{file}").read_text()
    match = re.search(rf"^{field}:\s*(\d+)", text, re.M)
    if not match:
        raise CourseError(f"process {pid} has ended in the middle of a measurement")
    return int(match[1])


def resident_bytes(pid: int) -> int:
    return _number(pid, "smaps_rollup", "Rss") * 1024


def write_calls(pid: int) -> int:
    return _number(pid, "io", "syscw")


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def only_child(pid: int) -> int:
    return int(subprocess.check_output(["pgrep", "--parent", str(pid)]))
