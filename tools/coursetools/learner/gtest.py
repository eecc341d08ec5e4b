"""Runs GoogleTest on code that may be unwritten, wrong, crashing or stuck."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from coursetools.learner.watchdog import Watchdog

PATIENCE = 5  # Seconds that a test waits for a thread or a socket; see patience.h.
MOST_OUTPUT = 16 << 20
STARTED = re.compile(r"^\[ RUN      \] (\S+)\n", re.MULTILINE)
SANITIZER = re.compile(r"ERROR: \w+Sanitizer: ([a-zA-Z -]+?)( on |$|:)", re.MULTILINE)
FRAME = re.compile(r"^\[ *(PASSED|SKIPPED|OK|-{10}|={10}) *\].*\n", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    passed: int  # How many tests did.
    problem: str = ""  # Empty if all passed.
    test: str = ""  # The one that did not.
    output: str = ""  # What that one printed.
    unwritten: int | None = None  # The empty task that it ran into.

    @property
    def is_stuck(self) -> bool:
        return self.problem.startswith(("deadlock", "endless loop", "hang"))


def _watch(process: "subprocess.Popen[bytes]", log: Path, slack: int,
           stop: threading.Event) -> str | None:
    """Waits for the process. Returns a complaint if it is not worth waiting for."""
    watchdog, started = Watchdog(process.pid, slack), 0
    with log.open("rb") as output:
        while process.poll() is None:
            if b"[ RUN      ]" in output.read():
                watchdog, started = Watchdog(process.pid, slack), output.tell()
            if output.tell() - started > MOST_OUTPUT:
                return "endless loop: it prints without end"
            if complaint := watchdog.complaint():
                return complaint
            if stop.wait(0.05):
                return "not run"
    return None


def _problem(status: int, output: str) -> str:
    if sanitizer := SANITIZER.search(output):
        return f"crash: {sanitizer[1]}"
    if "runtime error:" in output:
        return "crash: undefined behaviour"
    if "a thread is stuck" in output:
        return "deadlock: a call never returns"
    if status < 0:
        return f"crash: {signal.strsignal(-status)}"
    return "wrong result" if "Failure" in output else f"exit with status {status}"


def _ended_well(test: str, output: str) -> bool:
    return f"[       OK ] {test}" in output or f"[  SKIPPED ] {test}" in output


def _judge(status: int, complaint: str | None, log: str) -> Outcome:
    passed = log.count("[       OK ]")
    _, *pieces = STARTED.split(log)
    tests = list(zip(pieces[::2], pieces[1::2]))
    if status == 0 and "[  PASSED  ]" in log:
        return Outcome(passed) if tests else Outcome(0, "no test has that name")
    # With no test to blame, the program failed before the first or after the last.
    test, output = next(
        ((name, text) for name, text in tests if not _ended_well(name, text)),
        ("", tests[-1][1] if tests else log))
    output = FRAME.sub("", output.partition("[  FAILED  ]")[0]).strip()
    if said := re.search(r"task (\d+) is not written yet", output):
        return Outcome(passed, "not written", test, unwritten=int(said[1]))
    if 100 < status < 128:
        return Outcome(passed, "not written", test, unwritten=status - 100)
    return Outcome(passed, complaint or _problem(status, output), test, output)


def run_tests(program: Path, pattern: str, slack: int = 1,
              stop: threading.Event | None = None) -> Outcome:
    """Ends at the first failure, or at `stop`. `slack` multiplies every time limit."""
    command = [str(program), f"--gtest_filter={pattern}", "--gtest_fail_fast",
               "--gtest_color=no"]
    # A test that crashes cannot remove its files, so they go in a folder of ours.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as files:
        log = Path(files, "output")
        settings = {"TMPDIR": files, "TEST_PATIENCE": str(PATIENCE * slack)}
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                cwd=files, env=os.environ | settings, start_new_session=True)
        try:
            complaint = _watch(process, log, slack, stop or threading.Event())
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return _judge(process.returncode, complaint, log.read_text(errors="replace"))
