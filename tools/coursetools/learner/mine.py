"""./course run --mine: the final server, built on the learner's stages."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

from coursetools.learner.code import CHANGED_CALL, UNWRITTEN_CALL, tasks_that_call
from coursetools.learner.practice import exercise_of
from coursetools.learner.update import up_to_date
from coursetools.learner.workshop import DEBUG, MINE, Work
from coursetools.project import CourseError, NewParser
from coursetools.stages import STAGES, shown


def learners_work() -> list[Work]:
    return [up_to_date(exercise_of(stage)) for stage in STAGES if stage.practice.is_dir()]


def describe(work: Work) -> str:
    text = f"yours, from {shown(work.folder)}"
    for call, remark in [(CHANGED_CALL, "the course's code is used in a changed task"),
                         (UNWRITTEN_CALL, "the server will stop at an unwritten task")]:
        if tasks := tasks_that_call(call, work.files):
            text += f"; {remark}: {', '.join(map(str, tasks))}"
    return text


def _announce(works: list[Work]) -> None:
    whose = {work.stage: describe(work) for work in works}
    for stage in STAGES:
        print(f"{stage.name:<19}", whose.get(stage, "the course's"), file=sys.stderr)


def copy_of_my_server(folder: Path) -> Path:
    """For `bench --mine`. Another build cannot replace a copy while it is measured."""
    works = learners_work()
    if not works:
        raise CourseError("you have no stage of your own yet; run ./course practice 1")
    _announce(works)
    if any(tasks_that_call(UNWRITTEN_CALL, work.files) for work in works):
        raise CourseError("write those tasks first, or move their stage's folder away")
    with MINE.built("webserver", works) as server:
        return Path(shutil.copy(server, folder / "webserver"))


def run(arguments: argparse.Namespace) -> int:
    debug = "--debug" in arguments.flags
    flags = [flag for flag in arguments.flags if flag not in ("--mine", "--debug")]
    works = learners_work()
    _announce(works)
    with (DEBUG if debug else MINE).built("webserver", works) as server:
        if debug:
            gdb = shlex.join(["gdb", "--args", shown(server), *flags])
            print(f"Built with symbols and sanitizers. To debug it: {gdb}",
                  file=sys.stderr)
        sys.stderr.flush()
        os.execv(server, [server, *flags])


def add_parser(new_parser: NewParser) -> None:
    # With no prefix that can be typed, every flag is left for the server.
    parser = new_parser("run", prefix_chars="\0", add_help=False)
    parser.add_argument("flags", nargs="*")
    parser.set_defaults(run=run)
