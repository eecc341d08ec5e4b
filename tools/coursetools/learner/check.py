"""./course check N: runs the stage's tests on the learner's code, task by task."""

import argparse
import os
import shlex
import textwrap
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from coursetools.learner.gtest import Outcome, run_tests
from coursetools.project import ROOT, CourseError, NewParser
from coursetools.stages import Stage, Task, shown, stage_named
from coursetools.learner.workshop import DEBUG, QUICK, Workshop

MOST_LINES = 30  # Of a failing test's output.
PASSED = ".passed"  # In a learner's folder: what passed at the last check.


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
def tests_on(stage: Stage, folder: Path, debug: bool = False) -> Iterator[Tests]:
    """The other stages are the course's, so an unfinished one holds nothing up."""
    workshop = DEBUG if debug else QUICK
    with workshop.built(f"stage{stage.number:02}_tests", {stage: folder}) as program:
        yield Tests(program, workshop)


def verdict(outcome: Outcome, task: Task | None = None) -> str:
    if outcome.unwritten is None:
        return outcome.problem.partition(":")[0] or f"ok, {outcome.passed} passed"
    if task and outcome.unwritten == task.number:
        return "not written"
    return f"needs task {outcome.unwritten}"


def record_passed(folder: Path, names: list[str]) -> None:
    (folder / PASSED).write_text(" ".join(names))


def passed_in(folder: Path) -> list[str]:
    return (folder / PASSED).read_text().split() if (folder / PASSED).exists() else []


def check(stage: Stage, tests: Tests) -> bool:
    tasks, command = stage.tasks(), f"./course check {stage.number}"
    outcomes = {}
    for task, outcome in tests.run_tasks(tasks):
        outcomes[task] = outcome
        text = ("\n" + " " * 23).join(textwrap.wrap(task.text, 64))
        print(f"Task {task.number:<2} {verdict(outcome, task):<14} {text}", flush=True)
    failing = [task for task in tasks if outcomes[task].problem]
    passing = [str(task.number) for task in tasks if task not in failing]
    record_passed(stage.practice, passing)
    print(f"\n{len(passing)} of {len(tasks)} tasks pass.", flush=True)

    if not failing:
        rest = tests.run_the_rest(tasks)
        if rest.problem and (rest.test or rest.output):
            tests.explain(rest, command)
            return False
        print(f"So do the stage's {rest.passed} other tests.")
        print("Compare with the chapter's solution, or try it: ./course run --mine")
        return True

    task, outcome = failing[0], outcomes[failing[0]]
    if outcome.unwritten is None:
        tests.explain(outcome, command)
    else:
        task = next((t for t in tasks if t.number == outcome.unwritten), task)
        print(f"\nNext is task {task.number}: {task.text}.")
    for file in task.files:
        print(f"Edit:  {shown(stage.practice / file)}")
    for place in stage.reading(task):
        print(f"Read:  {shown(ROOT / place)}")
    return False


def run(arguments: argparse.Namespace) -> int:
    stage: Stage = arguments.stage
    if not stage.practice.is_dir():
        raise CourseError(f"nothing to check yet; run ./course practice {stage.number}")
    with tests_on(stage, stage.practice, arguments.debug) as tests:
        return 0 if check(stage, tests) else 1


def add_debug_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--debug", action="store_true",
                        help="build with symbols and sanitizers; print a gdb command")


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("check", help="test your own code for a stage")
    parser.add_argument("stage", type=stage_named, help="3, 03 or stage03_threadpool")
    add_debug_flag(parser)
    parser.set_defaults(run=run)
