"""The README of an exported project. It claims only what the code shows."""

from dataclasses import dataclass
from pathlib import Path
from string import Template

from coursetools.learner.code import is_cpp, solutions, task_functions
from coursetools.learner.cpp import declarations, words_of
from coursetools.learner.workshop import Work
from coursetools.stages import STAGES

TEMPLATE = Path(__file__).with_name("readme_template.txt")


@dataclass(frozen=True)
class Exported(Work):
    borrowed: frozenset[str]  # The tasks' functions that the export filled in.


def _written_tasks(work: Exported, same_as_ours: bool) -> list[str]:
    """Layout and comments do not make two functions different."""
    found = sorted(task_functions(work.stage, work.files), key=lambda row: row[2].task)
    return [f"| `{function.name}` | [{file.name}]({work.stage.name}/{file}) |"
            for file, function, ours in found if function.name not in work.borrowed
            and same_as_ours == (words_of(function.text) == words_of(ours.function.text))]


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


def readme(works: list[Exported]) -> str:
    mine = {work.stage: _written_tasks(work, same_as_ours=False) for work in works}
    stages = [f"| [{stage.name}]({stage.name}) | {stage.summary} | "
              f"{len(mine.get(stage, []))} of {len(solutions(stage))} |"
              for stage in STAGES]
    own = [row for rows in mine.values() for row in rows]
    others = [row for work in works for row in _other_differences(work)]
    functions = "No key function here differs from the course's.\n\n"
    if own:
        functions = _table("I wrote these functions, with the course's interfaces "
                           "and tests:", own)
    if same := [row for work in works for row in _written_tasks(work, same_as_ours=True)]:
        functions += _table("I filled in these too, but they are the same as the "
                            "course's solutions, so they are not counted above:", same)
    if others:
        functions += _table("These other functions differ from the course's, or are not "
                            "in it:", others)
    return Template(TEMPLATE.read_text()).substitute(stages="\n".join(stages),
                                                     functions=functions)
