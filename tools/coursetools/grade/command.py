"""./course grade: reads the arguments, and takes the program through the levels."""

import argparse
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from coursetools.bench.install import install
from coursetools.grade import proc, report, score
from coursetools.grade.check import Check, Failure, Level
from coursetools.grade.levels import CHECKS, LEVELS
from coursetools.grade.runner import LevelRun, Result
from coursetools.grade.site import Site
from coursetools.grade.subject import Command, Subject
from coursetools.project import CourseError, NewParser
from coursetools.spelling import did_you_mean

PROJECT_FLAGS = ("--port", "{port}", "--root", "{root}", "--timeout", "{timeout}")
PLACEHOLDERS = """\
COMMAND may hold these, and a level that needs one which is missing is not tried:
  {port}       the port to listen on, at 127.0.0.1
  {root}       the folder to serve
  {timeout}    seconds that a client may be idle, or may take over one head
  {db_socket}  the Unix socket of a private MySQL server that the grader starts

The exit status is 0 if every check that was tried passes, 1 if not, and 2 for misuse.
docs/from-scratch.md is the guide."""

Graded = list[tuple[Level, list[Result]]]


class Misuse(Exception):
    pass


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser(
        "grade", help="grade a web server from outside", epilog=PLACEHOLDERS,
        usage="./course grade [OPTIONS] DIR\n       ./course grade [OPTIONS] -- COMMAND",
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path,
                        help="a project from ./course new, which is built first")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--level", metavar="N", type=int, help="run only this level",
                       choices=range(1, len(LEVELS) + 1))
    which.add_argument("--all", action="store_true", help="go on after a level fails")
    which.add_argument("--check", metavar="NAME",
                       help="run only this check, and show the program's output")
    parser.add_argument("--port", metavar="N", type=int, help="the program's fixed port")
    parser.add_argument("--root", metavar="DIR", type=Path,
                        help="the program's fixed root, which gets a temporary folder")
    parser.add_argument("--json", metavar="FILE", nargs="?", const="-",
                        help="write the result to FILE, or else to standard output")
    parser.add_argument("--no-score", action="store_true", help="skip the score card")
    parser.set_defaults(run=run)


def read_command(arguments: argparse.Namespace) -> Command:
    words, port, root = arguments.graded_program, arguments.port, arguments.root
    if not words and not arguments.folder and Path(arguments.json or "-").is_dir():
        arguments.folder, arguments.json = Path(arguments.json), "-"  # As in --json DIR.
    folder = arguments.folder
    if bool(folder) == bool(words):
        raise Misuse("give either a folder, or -- and then a command")
    typed = []
    if port is not None:
        if not 0 < port < 65536:
            raise Misuse(f"--port takes 1 to 65535, not {port}")
        if proc.listeners(port):
            raise Misuse(f"port {port} is in use; stop the program that has it, since "
                         "the grader talks only to a program that it starts itself")
        typed += ["--port", str(port)]
    if root:
        if not root.is_dir() or not os.access(root, os.W_OK):
            raise Misuse(f"--root {root} is not a folder that you may write in")
        typed += ["--root", str(root)]
        root = root.resolve()
    if folder:
        if not (folder / "CMakeLists.txt").is_file():
            raise Misuse(f"{folder} has no CMakeLists.txt; ./course new makes a project, "
                         "and ./course grade -- COMMAND grades any other program")
        program = str(folder.resolve() / "build/server")
        return Command((program, *PROJECT_FLAGS), (*typed, str(folder)),
                       ("--db-socket", "{db_socket}"), folder, port, root)
    command = Command(tuple(words), (*typed, "--", *words), port=port, root=root)
    if not shutil.which(words[0]):
        raise Misuse(f"cannot run '{words[0]}': there is no such program")
    if not command.has("port"):
        raise Misuse("the command has no {port}; put it in, or give a fixed --port")
    return command


def choose(arguments: argparse.Namespace) -> list[tuple[Level, list[Check]]]:
    name = arguments.check
    if name is not None and name not in CHECKS:
        raise Misuse(f"no check '{name}'; {did_you_mean(name, list(CHECKS))}")
    chosen = [(level, [check for check in level.checks if name in (None, check.name)])
              for level in LEVELS if arguments.level in (None, level.number)]
    return [(level, checks) for level, checks in chosen if checks]


def build(folder: Path) -> str:
    """Builds a project. Returns what went wrong, or nothing."""
    install("compiler")
    tree = folder / "build"
    configure = subprocess.run(["cmake", "-S", folder, "-B", tree], text=True,
                               env=os.environ | {"CMAKE_GENERATOR": "Ninja"},
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if configure.returncode != 0:
        print(configure.stdout, file=sys.stderr)
    if configure.returncode or subprocess.call(["cmake", "--build", tree], stdout=2):
        return "the build failed"
    return "" if (tree / "server").is_file() else f"the build made no {tree}/server"


@contextmanager
def prepared(command: Command) -> Iterator[Subject]:
    """Makes the folders. Afterwards nothing of them, or of the program, is left."""
    with ExitStack() as stack:
        def public_folder(parent: Path | None) -> Path:
            folder = tempfile.TemporaryDirectory(prefix="grade-", dir=parent)
            path = Path(stack.enter_context(folder)).resolve()
            path.chmod(0o755)
            return path

        work = public_folder(None)
        if command.root:
            root, folder = command.root, public_folder(command.root)
        else:
            root = folder = work / "root"
            root.mkdir()
            root.chmod(0o755)
        subject = Subject(command, Site(root, folder, work / "root-private"), work)
        stack.callback(subject.close)
        yield subject


def grade(subject: Subject, arguments: argparse.Namespace, skip: str) -> Graded:
    """`skip` is a reason to try nothing."""
    graded: Graded = []
    for level, checks in choose(arguments):
        title = f"Level {level.number}: {level.title}"
        lacking = [name for name in level.needs if not subject.command.has(name)
                   and all(name in check.needs for check in checks)]
        reason = skip or (f"the command has no {{{lacking[0]}}}" if lacking else "")
        if reason:
            print(f"{title}: not tried, since {reason}")
            graded.append((level, [Result(c, "not tried", reason) for c in checks]))
            continue
        print(title, flush=True)
        results = []
        for result in LevelRun(subject, level, checks).results():
            report.show(result, level, subject.command, bool(arguments.check))
            results.append(result)
        graded.append((level, results))
        if report.level_status(results) == "fail" and not arguments.all:
            skip = f"level {level.number} failed"
    return graded


def score_card(subject: Subject, graded: Graded) -> dict[str, Any] | None:
    """The measurement relies on what levels 2 and 4 check."""
    passed = {result.check.name for _, results in graded for result in results
              if result.status == "pass"}
    for name in ("keep-alive", "busy-clients", "thousands"):
        if name not in passed:
            print(f"Score card: not measured, since the check {name} did not pass")
            return None
    print("Score card", flush=True)
    try:
        score.prepare()
        card = score.measure(subject)
    except (CourseError, Failure, OSError, subprocess.CalledProcessError) as error:
        print(f"  not measured: {error}")
        return None
    score.show(card)
    return card


def run(arguments: argparse.Namespace) -> int:
    try:
        command = read_command(arguments)
        choose(arguments)
        target = None if arguments.json in (None, "-") else Path(arguments.json)
        if target and (target.is_dir() or not os.access(target.parent, os.W_OK)):
            raise Misuse(f"--json cannot write the file {target}")
    except Misuse as error:
        print(f"course: {error}", file=sys.stderr)
        return 2
    for number in (signal.SIGTERM, signal.SIGHUP):  # Clean up as after Ctrl-C.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65536), most))

    output = sys.stdout
    with redirect_stdout(sys.stderr if arguments.json == "-" else output):
        build_error = build(command.folder) if command.folder else ""
        with prepared(command) as subject:
            graded = grade(subject, arguments, build_error)
            results = [result for _, results in graded for result in results]
            failed = bool(build_error) or report.level_status(results) == "fail"
            wants_card = arguments.all or not (
                failed or arguments.level or arguments.check)
            card = (score_card(subject, graded)
                    if wants_card and not arguments.no_score else None)
        text = json.dumps(report.as_json(graded, command) | {"score": card}, indent=2)
        if target:
            target.write_text(text + "\n")
        elif arguments.json:
            print(text, file=output, flush=True)
        print("\n" + report.last_line(results))
    return int(failed)
