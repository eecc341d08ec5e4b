"""A stage's include/ and src/ as text, and the functions that its tasks ask for."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from coursetools.learner.cpp import Declaration, UnbalancedError, declarations
from coursetools.learner.cpp import splice, words_of
from coursetools.stages import CODE_FOLDERS, TASK_LINE, Stage, files_in

Files = dict[Path, str]  # The paths start at the stage's folder.

# The two calls of unwritten.h, which stand in the body of a task.
UNWRITTEN_CALL = "Unwritten"
CHANGED_CALL = "TaskChanged"


def decode(data: bytes) -> str:
    """Takes CRLF, a byte order mark, and comments in any encoding."""
    return data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_code(folder: Path) -> Files:
    return {name: decode(data) for name, data in files_in(folder, *CODE_FOLDERS).items()}


def is_cpp(name: Path) -> bool:
    return name.suffix in (".cpp", ".h", ".hpp", ".inl")


def line_directive(line: int, file: Path) -> str:
    """Makes the compiler, the sanitizers and gdb name `file` for the lines after it."""
    return f"#line {line} {json.dumps(str(file), ensure_ascii=False)}\n"


def call_in_task(call: str, stage: Stage, task: int) -> str:
    return f"{call}(/*stage=*/{stage.number}, /*task=*/{task});"


def calls(function: Declaration, call: str) -> bool:
    return function.kind == "function" and call in words_of(function.text)


def tasks_that_call(call: str, files: Files) -> list[int]:
    code = " ".join(" ".join(words_of(files[name])) for name in files if is_cpp(name))
    return sorted(set(map(int, re.findall(rf"\b{call} \( \d+ , (\d+) \)", code))))


@dataclass(frozen=True)
class Solution:
    """The course's own version of one function of a task."""

    task: int
    file: Path
    function: Declaration


def solutions(stage: Stage) -> dict[str, Solution]:
    """By the function's name, in the order of the tasks."""
    found = []
    for file, source in stage.code().items():
        for mark in TASK_LINE.finditer(source):
            function = next(d for d in declarations(source) if d.start >= mark.end())
            found.append(Solution(int(mark[1]), file, function))
    return {s.function.name: s for s in sorted(found, key=lambda s: s.task)}


def task_functions(stage: Stage,
                   files: Files) -> list[tuple[Path, Declaration, Solution]]:
    """Finds the tasks in a learner's files. Skips a file that cannot compile anyway."""
    ours, found = solutions(stage), []
    for file in filter(is_cpp, files):
        try:
            functions = [d for d in declarations(files[file]) if d.kind == "function"]
        except UnbalancedError:
            continue
        found += [(file, f, ours[f.name]) for f in functions if f.name in ours]
    return found


def with_solutions(stage: Stage, files: Files, wanted: Callable[[Declaration], bool],
                   folder: Path | None = None) -> Files:
    """Puts the course's version in place of each wanted function of a task.

    Given the `folder` of the files, it keeps the line numbers in messages true.
    """
    edits: dict[Path, list[tuple[int, int, str]]] = {file: [] for file in files}
    for file, function, solution in task_functions(stage, files):
        if not wanted(function):
            continue
        text = solution.function.text
        if folder:
            ours = solution.function.source.count("\n", 0, solution.function.start) + 1
            theirs = files[file].count("\n", 0, function.end) + 1
            text = (f"\n{line_directive(ours, stage.folder / solution.file)}{text}"
                    f"\n{line_directive(theirs, folder / file)}")
        edits[file].append((function.start, function.end, text))
    return {file: splice(files[file], edits[file]) for file in files}
