"""Builds and tests a merge, and sets aside what no longer works, until the rest does."""

import re
from pathlib import Path

from coursetools.learner.code import UNWRITTEN_CALL, solutions, tasks_that_call
from coursetools.learner.cpp import declarations
from coursetools.learner.folders import Exercise
from coursetools.learner.testing import Tests, tests_on
from coursetools.learner.update.merge import Merge
from coursetools.learner.update.versions import Versions, label
from coursetools.learner.workshop import BuildError, Work
from coursetools.project import CourseError

_MESSAGE = re.compile(r"(?m)^(.+?):(\d+):\d+: +(.*)")
_LINKER = re.compile(r"(?:undefined reference to|multiple definition of) `(.*?)[(\['].*")


def _culprit(merge: Merge, file: Path, line: int) -> str | None:
    """The piece of the learner's code that has this line."""
    if str(file) in merge.carried:
        return str(file)
    around = [d for d in declarations(merge.files.get(file, "")) if d.has_line(line)]
    return next((label(d) for d in reversed(around) if label(d) in merge.carried), None)


def _blame(merge: Merge, folder: Path, output: str, known: set[str]) -> dict[str, str]:
    """What to set aside after a failed build, each with its error."""
    errors: dict[str, str] = {}
    mentioned: dict[str, str] = {}  # In the notes that explain an error elsewhere.
    error = ""
    for path, line, message in _MESSAGE.findall(output):
        is_error = message.startswith(("error:", "fatal error:"))
        if is_error:
            error = message.partition("error: ")[2]
        if Path(path).is_relative_to(folder) and not message.startswith("warning:"):
            name = _culprit(merge, Path(path).relative_to(folder), int(line))
            if name and name not in known:
                (errors if is_error else mentioned).setdefault(name, error)
    for match in _LINKER.finditer(output):
        error = match[0]
        name = match[1].replace("(anonymous namespace)::", "").removeprefix("web::")
        if name in merge.carried - known:
            errors[name] = error
    if not error:
        raise CourseError(f"the build failed, so nothing was updated:\n{output.strip()}")
    blamed = errors or mentioned or dict.fromkeys(merge.edited - known, error)
    return {name: f"It no longer builds: {why or error}" for name, why in blamed.items()}


def _breaks_a_new_rule(exercise: Exercise, merge: Merge, tests: Tests,
                       suspects: set[str]) -> list[str]:
    """The functions with a changed rule in the first such task that now fails."""
    unwritten = tasks_that_call(UNWRITTEN_CALL, merge.files)
    for task in exercise.stage.tasks():
        names = [name for name, solution in solutions(exercise.stage).items()
                 if solution.task == task.number and name in suspects]
        if names and task.number not in unwritten:
            outcome = tests.run(task.tests)
            if outcome.problem and outcome.unwritten is None:
                return names
    return []


def merge_that_works(exercise: Exercise, versions: Versions,
                     rules: dict[str, str]) -> tuple[Merge, dict[str, str]]:
    """Returns it with what was set aside, and why. `rules` is by today's names."""
    set_aside: dict[str, str] = {}
    while True:
        merge = Merge(exercise.stage, versions, set_aside)
        if not merge.carried:
            return merge, set_aside
        try:
            files = exercise.completed(merge.folder_files(exercise.handed_over))
            work = Work(exercise.stage, exercise.folder, files)
            with tests_on(work, quiet=True) as tests:
                suspects = rules.keys() & merge.carried - set_aside.keys()
                failing = _breaks_a_new_rule(exercise, merge, tests, suspects)
                more = {name: rules[name] for name in failing}
        except BuildError as error:
            more = _blame(merge, exercise.folder, error.output, set(set_aside))
        if not more:
            return merge, set_aside
        set_aside |= {name: rules.get(name, why) for name, why in more.items()}
