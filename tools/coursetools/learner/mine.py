"""./course run --mine: the final server, built on the learner's stages."""

import argparse
import os
import sys

from coursetools.learner.practice import unwritten_tasks
from coursetools.project import NewParser
from coursetools.stages import STAGES, Stage, shown
from coursetools.learner.workshop import MINE


def whose(stage: Stage) -> str:
    if not stage.practice.is_dir():
        return "the course's"
    yours = f"yours, from {shown(stage.practice)}"
    if empty := ", ".join(map(str, unwritten_tasks(stage.practice))):
        return f"{yours}; the server will stop at an unwritten task: {empty}"
    return yours


def run(arguments: argparse.Namespace) -> int:
    for stage in STAGES:
        print(f"{stage.name:<19} {whose(stage)}", file=sys.stderr, flush=True)
    learners = {stage: stage.practice for stage in STAGES if stage.practice.is_dir()}
    with MINE.built("webserver", learners) as server:
        flags = [flag for flag in arguments.flags if flag != "--mine"]
        os.execv(server, [server, *flags])


def add_parser(new_parser: NewParser) -> None:
    # With no prefix that can be typed, every flag is left for the server.
    parser = new_parser("run", prefix_chars="\0", add_help=False)
    parser.add_argument("flags", nargs="*")
    parser.set_defaults(run=run)
