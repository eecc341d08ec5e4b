"""Picks the command. Each is a module with add_parser(), which sets `run`."""

import argparse
import os
import subprocess
import sys

from coursetools import book
from coursetools.bench import command as bench
from coursetools.demos import demo, diff
from coursetools.grade import command as grade
from coursetools.grade import new
from coursetools.learner import bug, check, export, mine, practice, progress
from coursetools.project import CourseError
from coursetools.spelling import did_you_mean

COMMANDS = [diff, bug, mine, progress, practice, check, export, demo, book, bench, new,
            grade]
IN_THE_SCRIPT = ["test", "build", "db", "help"]  # ./course does these itself.


def main() -> int:
    parser = argparse.ArgumentParser(prog="./course", epilog="See also ./course help.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        command.add_parser(commands.add_parser)
    if sys.argv[1:] and sys.argv[1] not in commands.choices:
        nearest = did_you_mean(sys.argv[1], [*commands.choices, *IN_THE_SCRIPT])
        parser.exit(2, f"course: no command '{sys.argv[1]}'; {nearest}\n")
    words, program = sys.argv[1:], []
    if words[:1] == ["grade"] and "--" in words:  # argparse would mix it up with DIR.
        words, program = words[:words.index("--")], words[words.index("--") + 1:]
    arguments = parser.parse_args(words)
    arguments.graded_program = program
    try:
        status: int = arguments.run(arguments)
        return status
    except BrokenPipeError:
        os._exit(1)  # As in `./course diff 1 | head`. Even a last flush would fail.
    except (CourseError, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1
    except subprocess.CalledProcessError as error:
        return error.returncode  # The program has said why.
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
