"""./course check N: runs the stage's tests on the learner's code, task by task."""

import argparse
import textwrap

from coursetools.learner.code import CHANGED_CALL, solutions, tasks_that_call
from coursetools.learner.folders import Record, record_passed
from coursetools.learner.gtest import Outcome
from coursetools.learner.practice import exercise_of
from coursetools.learner.testing import Tests, tests_on
from coursetools.learner.update import up_to_date
from coursetools.learner.workshop import Work
from coursetools.project import ROOT, CourseError, NewParser
from coursetools.stages import Stage, Task, paragraph, shown, stage_named

CHANGED = Outcome(0, "changed")  # Its tests ran on the course's function.


def verdict(outcome: Outcome, task: Task | None = None) -> str:
    if outcome.unwritten is None:
        return outcome.problem.partition(":")[0] or f"ok, {outcome.passed} passed"
    if task and outcome.unwritten == task.number:
        return "not written"
    return f"needs task {outcome.unwritten}"


def show_changes(stage: Stage, task: Task) -> None:
    """Says what the course has changed in a task since the learner wrote it."""
    record = Record.read(stage.practice)
    if not record:
        return
    names = [name for name, solution in solutions(stage).items()
             if solution.task == task.number and name in record.notes]
    for name in names:
        print("\n" + paragraph(f"Task {task.number} has changed, in {name}. "
                               + record.notes[name]))
    if names:
        earlier = stage.practice.resolve().with_name(record.earlier)
        print(f"Your earlier code: {shown(earlier)}")


def check(work: Work, tests: Tests) -> bool:
    stage = work.stage
    tasks, command = stage.tasks(), f"./course check {stage.number}"
    changed = tasks_that_call(CHANGED_CALL, work.files)
    outcomes = {}
    for task, outcome in tests.run_tasks(tasks):
        outcomes[task] = CHANGED if task.number in changed else outcome
        text = ("\n" + " " * 23).join(textwrap.wrap(task.text, 64))
        print(f"Task {task.number:<2} {verdict(outcomes[task], task):<14} {text}",
              flush=True)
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

    for task in failing:
        show_changes(stage, task)
    task, outcome = failing[0], outcomes[failing[0]]
    if outcome is CHANGED:
        print(f"\nNext is task {task.number}. Until you delete its call of "
              f"{CHANGED_CALL}(), the course's own\nfunction is used in place of yours.")
    elif outcome.unwritten is None:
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
    work = up_to_date(exercise_of(stage))
    with tests_on(work, arguments.debug) as tests:
        return 0 if check(work, tests) else 1


def add_debug_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--debug", action="store_true",
                        help="build with symbols and sanitizers; print a gdb command")


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("check", help="test your own code for a stage")
    parser.add_argument("stage", type=stage_named, help="3, 03 or stage03_threadpool")
    add_debug_flag(parser)
    parser.set_defaults(run=run)
