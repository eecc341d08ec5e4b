"""Builds a stage's tests on a learner's code, runs them, and shows a failure."""

import os
import shlex
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from coursetools.learner.gtest import Outcome, run_tests
from coursetools.learner.workshop import DEBUG, QUICK, Work, Workshop
from coursetools.stages import Task, shown

MOST_LINES = 30  # Of a failing test's output.


@dataclass(frozen=True)
class Tests:
    """A stage's test program, built on a learner's code."""

    program: Path
    workshop: Workshop

    def run(self, pattern: str, slack: int = 1,
            stop: threading.Event | None = None) -> Outcome:
        if self.workshop is DEBUG:
            slack *= 2  # Sanitizers slow everything down.
        return run_tests(self.program, pattern, slack, stop)

    def run_tasks(self, tasks: list[Task]) -> Iterator[tuple[Task, Outcome]]:
        # Tests mostly wait, so more of them can run than there are cores.
        pool = ThreadPoolExecutor(2 * len(os.sched_getaffinity(0)))
        stop = threading.Event()
        outcomes = pool.map(lambda task: self.run(task.tests, stop=stop), tasks)
        try:
            for task, outcome in zip(tasks, outcomes):
                if outcome.is_stuck:  # Later tasks build on it, and would only wait too.
                    stop.set()
                yield task, outcome
        finally:
            pool.shutdown(cancel_futures=True)

    def run_the_rest(self, tasks: list[Task]) -> Outcome:
        return self.run("-" + ":".join(task.tests for task in tasks), slack=3)

    def explain(self, outcome: Outcome, command: str) -> None:
        """Shows a failure. `command` is what the learner typed."""
        print(f"\n{outcome.test or 'The test program'}: {outcome.problem}")
        lines = self.workshop.with_course_paths(outcome.output).splitlines()
        for line in lines[:MOST_LINES]:
            print(f"    {line[:300]}".rstrip())
        if len(lines) > MOST_LINES:
            print(f"    ... and {len(lines) - MOST_LINES} more lines")
        if self.workshop is DEBUG:
            gdb = ["gdb", "-ex", "run", "--args", shown(self.program),
                   f"--gtest_filter={outcome.test or '*'}", "--gtest_break_on_failure"]
            print(f"\nDebug: {shlex.join(gdb)}")
            print("       If it hangs, press Ctrl-C and type: thread apply all bt")
        else:
            print(f"\nDebug: {command} --debug")


@contextmanager
def tests_on(work: Work, debug: bool = False, quiet: bool = False) -> Iterator[Tests]:
    """The other stages are the course's, so an unfinished one holds nothing up."""
    workshop = DEBUG if debug else QUICK
    with workshop.built(f"stage{work.stage.number:02}_tests", [work], quiet) as program:
        yield Tests(program, workshop)
