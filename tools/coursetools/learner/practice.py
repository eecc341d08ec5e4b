"""./course practice N: a copy of the stage with its tasks' bodies emptied."""

import argparse
import os
import re
import tempfile
import textwrap
from pathlib import Path

from coursetools.project import CourseError, NewParser
from coursetools.stages import TASK_LINE, Stage, files_in, shown, stage_named

UNWRITTEN = Path(__file__).with_name("unwritten.h")

# Braces, and the comments and literals in which a brace does not count.
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | R"(\w*)\(.*?\)\1" | "(?:\\.|[^"\\])*"
      | (?<!\w)'(?:\\.|[^'\\])+' | [(){}]""",
    re.VERBOSE | re.DOTALL,
)


def find_body(source: str, start: int) -> tuple[int, int]:
    """Where the two braces are of the first function after `start`."""
    depth, opening = 0, None
    for token in TOKEN.finditer(source, start):
        if token[0] == "{" and depth == 0:
            opening = token.start()
        depth += (token[0] in ("(", "{")) - (token[0] in (")", "}"))
        if opening is not None and depth == 0:
            return opening, token.start()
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
        lines.append(f"Unwritten(/*stage=*/{stage.number}, /*task=*/{mark[1]});")
        body = "".join(f"\n  {line}" for line in lines) + "\n"
        source = source[: opening + 1] + body + source[closing:]
    return source.replace("\nnamespace ", '\n#include "unwritten.h"\n\nnamespace ', 1)


def starter(stage: Stage, solved: int = 0) -> dict[Path, str]:
    files = {name: empty_tasks(stage, c, solved) for name, c in stage.code().items()}
    return files | {Path("include", UNWRITTEN.name): UNWRITTEN.read_text()}


def unwritten_tasks(folder: Path) -> list[int]:
    code = b"".join(files_in(folder).values())
    calls = re.findall(rb"(?m)^\s*Unwritten\(.*task=\*/(\d+)\)", code)
    return sorted(set(map(int, calls)))


def hand_over(folder: Path, files: dict[Path, str]) -> bool:
    """Makes a learner's folder, whole or not at all. Returns False if it exists."""
    if os.path.lexists(folder):
        return False
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".new-") as scratch:
        draft = Path(scratch, folder.name)
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text)
        draft.rename(folder)  # Fails if someone has put files there meanwhile.
    return True


def run(arguments: argparse.Namespace) -> int:
    stage: Stage = arguments.stage
    if hand_over(stage.practice, starter(stage)):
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
