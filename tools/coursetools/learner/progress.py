"""./course progress: the stages, and how far the learner has got in each."""

import argparse

from coursetools.learner.folders import passed_in
from coursetools.learner.hunts import all_hunts
from coursetools.project import NewParser
from coursetools.stages import STAGES


def run(_: argparse.Namespace) -> int:
    print(f"{'Stage':<19} {'':<30} {'Tasks passed':<14} Bugs mended")
    everything, next_step = all_hunts(), None
    for stage in STAGES:
        numbers = {str(task.number) for task in stage.tasks()}
        passed, tasks = len(numbers & set(passed_in(stage.practice))), len(numbers)
        begun = stage.practice.is_dir()
        hunts = [hunt for hunt in everything if hunt.stage == stage]
        mended = sum(bool(passed_in(hunt.folder)) for hunt in hunts)
        done = f"{passed if begun else '-'} of {tasks}"
        print(f"{stage.name:<19} {stage.summary:<30} {done:<14} {mended} of {len(hunts)}")
        if passed < tasks and not next_step:
            next_step = f"{'check' if begun else 'practice'} {stage.number}"
    print(f"\nNext: ./course {next_step or 'run --mine'}")
    return 0


def add_parser(new_parser: NewParser) -> None:
    new_parser("progress", help="show how far you have got").set_defaults(run=run)
