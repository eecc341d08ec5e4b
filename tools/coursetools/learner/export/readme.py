"""The README of an exported project. It claims only what the code shows."""

from pathlib import Path
from string import Template

from coursetools.learner.code import is_cpp, solutions, task_functions
from coursetools.learner.cpp import declarations, words_of
from coursetools.learner.workshop import Work
from coursetools.stages import STAGES

TEMPLATE = Path(__file__).with_name("readme_template.txt")


def _own_tasks(work: Work) -> list[str]:
    """A function that differs from ours only in layout and comments does not count."""
    found = sorted(task_functions(work.stage, work.files), key=lambda row: row[2].task)
    return [f"| `{function.name}` | [{file.name}]({work.stage.name}/{file}) |"
            for file, function, solution in found
            if words_of(function.text) != words_of(solution.function.text)]


def _other_differences(work: Work) -> list[str]:
    ours = {words_of(found.text) for file, source in work.stage.code().items()
            if is_cpp(file) for found in declarations(source)}
    tasks = solutions(work.stage)
    return [f"| `{found.name}` | [{file.name}]({work.stage.name}/{file}) |"
            for file, source in work.files.items() if is_cpp(file)
            for found in declarations(source)
            if found.kind == "function" and found.name not in tasks
            and words_of(found.text) not in ours]


def _table(introduction: str, rows: list[str]) -> str:
    return "\n".join([introduction, "\n| Function | File |\n|---|---|", *rows, "\n"])


def readme(works: list[Work]) -> str:
    mine = {work.stage: _own_tasks(work) for work in works}
    stages = [f"| [{stage.name}]({stage.name}) | {stage.summary} | "
              f"{len(mine.get(stage, []))} of {len(solutions(stage))} |"
              for stage in STAGES]
    own = [row for rows in mine.values() for row in rows]
    others = [row for work in works for row in _other_differences(work)]
    functions = "None of the key functions is mine yet.\n\n"
    if own:
        functions = _table("I wrote these functions, with the course's interfaces "
                           "and tests:", own)
    if others:
        functions += _table("These other functions differ from the course's, or are not "
                            "in it:", others)
    return Template(TEMPLATE.read_text()).substitute(stages="\n".join(stages),
                                                     functions=functions)
