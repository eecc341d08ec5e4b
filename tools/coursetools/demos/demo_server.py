"""Runs a stage's demo on a free port, and leaves nothing running."""

import fcntl
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coursetools.project import CourseError

PATIENCE = 30  # Seconds. Only a broken demo makes anyone wait this long.


@contextmanager
def running_demo(
    program: Path, data_dir: Path, stderr: int | None = None
) -> Iterator[int]:
    """Yields the port. The demo logs to the descriptor `stderr`, or to our own."""
    command = [str(program), "--port", "0"]
    if program.name != "stage00_demo":
        command += ["--data-dir", str(data_dir)]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True)
    with server:
        try:
            assert server.stdout
            announced = re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())
            if not announced:
                raise CourseError(f"{program.name} did not start")
            yield int(announced[1])
        finally:
            _stop(server)
            _wait_for_database(data_dir)


def _stop(server: "subprocess.Popen[str]") -> None:
    server.terminate()
    try:
        server.wait(PATIENCE)
    except subprocess.TimeoutExpired:
        server.kill()


def _wait_for_database(data_dir: Path) -> None:
    # The database server outlives the demo by a moment, and locks its log until it ends.
    log = data_dir / "database/server.log"
    if log.exists():
        with log.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
