"""./course export DIR: the server with the learner's code, as a project of its own."""

import argparse
import re
from pathlib import Path

from coursetools.learner.code import CHANGED_CALL, UNWRITTEN_CALL, calls, encode
from coursetools.learner.code import task_functions, with_solutions
from coursetools.learner.export.readme import Exported, readme
from coursetools.learner.mine import learners_work
from coursetools.learner.practice import UNWRITTEN
from coursetools.learner.testing import tests_on
from coursetools.learner.workshop import Work
from coursetools.project import ROOT, CourseError, NewParser
from coursetools.stages import CODE_FOLDERS, STAGES, files_in, shown

SHARED_FILES = ["CMakeLists.txt", "LICENSE", ".clang-format", ".clangd",
                ".vscode/compile_flags.txt", "tools/setup.sh"]
SHARED_FOLDERS = ["tools/cmake", "tools/loadgen"]
# The end-to-end tests use the grader's client and checks.
SHARED_FOLDERS += ["tools/coursetools/grade", "tools/coursetools/bench"]
SHARED_FILES += [f"tools/coursetools/{module}.py"
                 for module in ("__init__", "project", "spelling", "stages")]
# These parts of a stage belong to the book, or need the course's tools.
LEFT_OUT = ["README.md", "bugs", "tests/mistakes", "tests/system"]
SCAFFOLDING = re.compile(r'(?m)^#include "unwritten.h"\n\n?|^\s*// Read docs/.*\n')


def _with_the_courses(work: Work, tasks: set[int]) -> Exported:
    """The course's functions go in for those tasks, and for whatever is not written."""
    names = {function.name for _, function, solution
             in task_functions(work.stage, work.files) if solution.task in tasks
             or calls(function, UNWRITTEN_CALL) or calls(function, CHANGED_CALL)}
    files = with_solutions(work.stage, work.files, lambda found: found.name in names)
    files = {name: SCAFFOLDING.sub("", text) for name, text in files.items()
             if name.name != UNWRITTEN.name}
    return Exported(work.stage, work.folder, files, frozenset(names))


def _passing(work: Work) -> Exported:
    """The learner's stage, without the tasks of theirs that fail."""
    stage = work.stage
    failing: set[int] = set()
    while True:
        print(f"Testing your {stage.name}.", flush=True)
        candidate = _with_the_courses(work, failing)
        with tests_on(candidate) as tests:
            failed = [task.number for task, outcome in tests.run_tasks(stage.tasks())
                      if outcome.problem]
            if not failed and not tests.run_the_rest(stage.tasks()).problem:
                return candidate
        if not failed or failed[0] in failing:
            raise CourseError(f"your {stage.name} fails a test, so nothing was exported; "
                              f"./course check {stage.number} shows which")
        print(f"Your task {failed[0]} fails, so the course's is used in its place.")
        failing.add(failed[0])


def _project(works: list[Exported]) -> dict[Path, bytes]:
    files = files_in(ROOT, *SHARED_FOLDERS)
    files |= {Path(name): (ROOT / name).read_bytes() for name in SHARED_FILES}
    files[Path(".gitignore")] = b"/build*/\n__pycache__/\n.cache/\n"
    learners = {work.stage: work.files for work in works}
    for stage in STAGES:
        left_out = [*LEFT_OUT, *CODE_FOLDERS]
        for name, data in files_in(stage.folder).items():
            if not any(map(name.is_relative_to, left_out)):
                files[stage.name / name] = data
        for name, text in learners.get(stage, stage.code()).items():
            files[stage.name / name] = encode(text)
    return files | {Path("README.md"): encode(readme(works))}


def _refuse_if_taken(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{shown(folder)} exists already; name a new or empty folder")


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder.resolve()
    _refuse_if_taken(folder)
    if any(folder.is_relative_to(place.resolve()) for stage in STAGES
           for place in (stage.folder, stage.practice)):
        raise CourseError(f"{shown(folder)} is inside a stage; name another folder")
    files = _project([_passing(work) for work in learners_work()])
    _refuse_if_taken(folder)  # The tests took a while.
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    print(f"Made {shown(folder)}. Its README.md says how to build it, and which "
          "functions are yours.")
    return 0


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("export", help="make a project of your own from your stages")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.set_defaults(run=run)
