"""Tells a test that is stuck from one that only has a slow machine."""

import os
import time
from pathlib import Path

LONGEST_SLEEP = 7  # Seconds in one test during which no thread wanted a processor.
MOST_PROCESSOR_TIME = 5  # Seconds in one test.
LONGEST_TEST = 120  # Seconds, whatever it does.
MOST_MEMORY = 2 << 30


def _stat(folder: Path) -> list[str]:
    """The fields that proc(5) lists after the name; the first is the state."""
    return (folder / "stat").read_text().rpartition(")")[2].split()


def _is_busy(pid: int) -> bool:
    """Whether the process, or one that it started, runs or waits for the disk."""
    try:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            children = map(int, (thread / "children").read_text().split())
            if _stat(thread)[0] in "RD" or any(map(_is_busy, children)):
                return True
    except (FileNotFoundError, ProcessLookupError):
        pass  # It has just ended.
    return False


class Watchdog:
    """Watches one test in a child that has not been waited for yet."""

    def __init__(self, pid: int, slack: int) -> None:
        self._pid = pid
        self._slack = slack
        self._started = self._looked = time.monotonic()
        self._used_before, _ = self._usage()
        self._slept = 0.0

    def _usage(self) -> tuple[float, int]:
        fields = _stat(Path(f"/proc/{self._pid}"))
        seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE")

    def complaint(self) -> str | None:
        now = time.monotonic()
        if not _is_busy(self._pid):
            self._slept += now - self._looked
        self._looked = now
        used, memory = self._usage()
        if self._slept > LONGEST_SLEEP * self._slack:
            return "deadlock: every thread is waiting, and nothing wakes them"
        if used - self._used_before > MOST_PROCESSOR_TIME * self._slack:
            return "endless loop: it keeps a processor busy and does not finish"
        if memory > MOST_MEMORY:
            return "endless loop: it takes more and more memory"
        if now - self._started > LONGEST_TEST * self._slack:
            return "hang: it does not finish"
        return None
