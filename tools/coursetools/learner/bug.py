"""./course bug [NAME]: plants a classic mistake in a copy of a stage, to be found."""

import argparse

from coursetools.learner.check import add_debug_flag
from coursetools.learner.folders import passed_in, record_passed
from coursetools.learner.hunts import Hunt, all_hunts
from coursetools.learner.testing import tests_on
from coursetools.learner.update import up_to_date
from coursetools.project import CourseError, NewParser
from coursetools.spelling import did_you_mean
from coursetools.stages import Stage, paragraph, shown, stage_named


def list_hunts(only: Stage | None) -> None:
    stage = None
    for hunt in all_hunts():
        if only not in (None, hunt.stage):
            continue
        if hunt.stage != stage:
            stage = hunt.stage
            print(stage.name)
        state = " (begun)" if hunt.folder.exists() else ""
        state = " (mended)" if passed_in(hunt.folder) else state
        print(f"  {hunt.name:<18} {hunt.symptom}{state}")
    print("\nStart one with ./course bug NAME")


def plant(hunt: Hunt) -> None:
    if hunt.folder.exists() or not hunt.exercise().make_folder():
        print(f"{shown(hunt.folder)} exists already, and is left as it is.")
    else:
        print(f"Made {shown(hunt.folder)}: {hunt.stage.name} with one mistake in it.")
    command = f"./course bug {hunt.name}"
    print(f"\nSymptom: {hunt.symptom}\n")
    print(f"  {command} --check     show the symptom; later, test your fix")
    print(f"  {command} --hint      a hint; there are {len(hunt.hints)}")
    print(f"  {command} --explain   the answer")


def check(hunt: Hunt, debug: bool) -> bool:
    exercise = hunt.exercise()
    exercise.make_folder()
    with tests_on(up_to_date(exercise), debug) as tests:
        outcome = tests.run(hunt.test)
        if not outcome.problem:
            print("The symptom is gone. Running the stage's other tests.", flush=True)
            outcome = tests.run(f"-{hunt.test}", slack=3)
        record_passed(hunt.folder, [] if outcome.problem else [hunt.name])
        if outcome.problem:
            tests.explain(outcome, f"./course bug {hunt.name}")
            print(f"Edit:  {shown(hunt.folder)}")
            return False
    print(f"Mended. Compare your fix with: ./course bug {hunt.name} --explain")
    return True


def show_hints(hunt: Hunt, count: int) -> None:
    count = max(count, 1)
    for number, hint in enumerate(hunt.hints[:count], 1):
        print(paragraph(f"Hint {number}: {hint}"))
    more = f"--hint {count + 1}" if count < len(hunt.hints) else "--explain"
    print(f"\nMore: ./course bug {hunt.name} {more}")


def run(arguments: argparse.Namespace) -> int:
    name, hunts = arguments.name, {hunt.name: hunt for hunt in all_hunts()}
    checking = arguments.check or arguments.debug
    if name not in hunts:
        try:
            stage = stage_named(name) if name else None
        except argparse.ArgumentTypeError:
            raise CourseError(f"no hunt '{name}'; {did_you_mean(name, hunts)}") from None
        if checking or arguments.explain or arguments.hint is not None:
            raise CourseError("name a hunt; ./course bug lists them")
        list_hunts(stage)
    elif checking:
        return 0 if check(hunts[name], arguments.debug) else 1
    elif arguments.explain:
        print(paragraph(hunts[name].explanation))
        print(f"\nThis is what was planted:\n\n{hunts[name].patch}", end="")
    elif arguments.hint is not None:
        show_hints(hunts[name], arguments.hint)
    else:
        plant(hunts[name])
    return 0


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("bug", help="list the bug hunts, or start one")
    parser.add_argument("name", nargs="?", help="a hunt, or a stage to list its hunts")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true",
                        help="show the symptom, or find that it is gone")
    action.add_argument("--hint", type=int, nargs="?", const=1, metavar="N",
                        help="show the first N hints")
    action.add_argument("--explain", action="store_true", help="show the answer")
    add_debug_flag(parser)
    parser.set_defaults(run=run)
