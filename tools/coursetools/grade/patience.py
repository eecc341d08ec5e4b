"""Waits for a server without failing it because the machine is busy.

Time counts against the server only while it sleeps or uses a core. While it waits for a
core or for the disk, the clock stands still.
"""

import math
import os
import time
from collections.abc import Callable

from coursetools.grade.check import Failure, NotTried
from coursetools.grade.proc import ProcessTree

TICK = 0.04
PATIENCE = 2.0  # For each reply.
MORE_FOR_A_CHECK = 5.0  # All the waits of one check may take this much longer.
WALL_SECONDS = 12  # For one check by the real clock, if no program waits for a core.


class Patience:
    def __init__(self, watched: Callable[[], list[ProcessTree]],
                 seconds: float = PATIENCE) -> None:
        self.watched, self.seconds = watched, seconds
        self.spent = 0.0
        self._start = time.monotonic()

    def wait(self, ready: Callable[[float], object], seconds: float = 0) -> bool:
        """Whether ready() came true in time. It may block as long as it is told to."""
        left = seconds or self.seconds
        cpu, now = math.inf, time.monotonic()  # The first tick has no CPU time to count.
        while True:
            self._end_if_too_slow()
            if ready(TICK):
                return True
            if left <= 0:
                return False
            trees = self.watched()
            before, cpu = cpu, sum(tree.cpu_seconds() for tree in trees)
            then, now = now, time.monotonic()
            spent = min(now - then, 3 * TICK)  # The grader may have been held up too.
            if any(tree.is_busy() for tree in trees):
                spent = min(spent, max(0, cpu - before))
            left -= spent
            self.spent += spent

    def until(self, condition: Callable[[], object], seconds: float = 0) -> bool:
        def ready(tick: float) -> bool:
            for _ in range(2):
                if condition():
                    return True
                time.sleep(tick / 2)
            return False
        return self.wait(ready, seconds)

    def pause(self, seconds: float) -> None:
        """Gives the server this long to do what it can."""
        self.wait(time.sleep, seconds)

    def _end_if_too_slow(self) -> None:
        """Many short waits, such as for a reply that drips, must end too."""
        elapsed = time.monotonic() - self._start
        if elapsed > WALL_SECONDS:
            load_per_core = os.getloadavg()[0] / len(os.sched_getaffinity(0))
            if load_per_core <= 1:
                self.spent = elapsed
            elif elapsed > 2 * WALL_SECONDS * load_per_core:
                raise NotTried("the machine is too busy to finish this check")
        if self.spent > self.seconds + MORE_FOR_A_CHECK:
            raise Failure("the server was so slow that the check ran out of time")
