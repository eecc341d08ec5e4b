"""./course practice N: the stage's files that have tasks, with those bodies emptied."""

import argparse
import textwrap
from pathlib import Path

from coursetools.learner.code import UNWRITTEN_CALL, Files, call_in_task
from coursetools.learner.cpp import declarations
from coursetools.learner.folders import Exercise
from coursetools.project import CourseError, NewParser
from coursetools.stages import TASK_LINE, Stage, shown, stage_named

UNWRITTEN = Path(__file__).with_name("unwritten.h")


def find_body(source: str, start: int) -> tuple[int, int]:
    """Where the two braces are of the first function after `start`."""
    for found in declarations(source):
        if found.kind == "function" and found.start >= start:
            return found.body, found.end - 1
    raise CourseError(f"no function follows a task's line: {source[start:start + 60]!r}")


def empty_tasks(stage: Stage, source: str, solved: int = 0) -> str:
    """Empties the body of every task after the first `solved`."""
    marks = [mark for mark in TASK_LINE.finditer(source) if int(mark[1]) > solved]
    if not marks:
        return source
    tasks = {task.number: task for task in stage.tasks()}
    for mark in reversed(marks):
        opening, closing = find_body(source, mark.end())
        lines = [f"// Read {place}" for place in stage.reading(tasks[int(mark[1])])]
        lines.append(call_in_task(UNWRITTEN_CALL, stage, int(mark[1])))
        body = "".join(f"\n  {line}" for line in lines) + "\n"
        source = source[: opening + 1] + body + source[closing:]
    return source.replace("\nnamespace ", '\n#include "unwritten.h"\n\nnamespace ', 1)


def starter(stage: Stage, solved: int = 0) -> Files:
    files = {name: empty_tasks(stage, c, solved) for name, c in stage.code().items()}
    return files | {Path("include", UNWRITTEN.name): UNWRITTEN.read_text()}


def exercise_of(stage: Stage) -> Exercise:
    """A file with tasks comes with its header, where a learner may add members."""
    given = starter(stage)
    with_tasks = {file for task in stage.tasks() for file in task.files}
    stems = {file.stem for file in with_tasks} | {UNWRITTEN.stem}
    headers = {file for file in given if file.suffix == ".h" and file.stem in stems}
    return Exercise(stage, stage.practice, given, frozenset(with_tasks | headers))


def run(arguments: argparse.Namespace) -> int:
    stage: Stage = arguments.stage
    if exercise_of(stage).make_folder():
        print(f"Made {shown(stage.practice)}. Write its tasks in this order:\n")
        for task in stage.tasks():
            print(f"  Task {task.number:<2} {', '.join(map(str, task.files))}")
            print(textwrap.indent(textwrap.fill(task.text, 80), " " * 10))
    else:
        print(f"{shown(stage.practice)} exists already, and is left as it is.")
        print("To start again, move it away first.")
    print(f"\nAfter each edit: ./course check {stage.number}")
    return 0


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("practice", help="get a stage with its key functions emptied")
    parser.add_argument("stage", type=stage_named, help="3, 03 or stage03_threadpool")
    parser.set_defaults(run=run)
