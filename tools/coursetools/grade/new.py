"""./course new: an empty project for a server of the reader's own."""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from coursetools.bench.install import install
from coursetools.grade.check import Level
from coursetools.grade.levels import LEVELS
from coursetools.grade.report import course_command
from coursetools.project import ROOT, NewParser
from coursetools.stages import shown

TEMPLATE = Path(__file__).with_name("template")


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("new", help="start a server of your own, in an empty project")
    parser.add_argument("folder", metavar="DIR", type=Path,
                        help="a folder that is empty, or does not exist yet")
    parser.set_defaults(run=run)


def rules_of(level: Level) -> str:
    return "".join(f"- **{check.name}**: {check.rule}\n" for check in level.checks)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        print(f"course: {folder} exists and is not an empty folder; choose another name",
              file=sys.stderr)
        return 2
    install("git")
    (folder / "src").mkdir(parents=True)
    for name in ("CMakeLists.txt", "README.md", "CONTRACT.md", "src/main.cpp"):
        (folder / name).write_bytes((TEMPLATE / name).read_bytes())
    (folder / ".gitignore").write_text("/build/\n/.cache/\n")
    with (folder / "CONTRACT.md").open("a") as contract:
        for level in LEVELS:
            contract.write(f"\n## Level {level.number}: {level.title}\n\n")
            contract.write(rules_of(level))
    subprocess.run(["git", "-c", "init.defaultBranch=main", "init", "--quiet"],
                   cwd=folder, check=True)
    print(f"Made {folder}: an empty CMake project in a new git repository.\n"
          f"  Read   {shown(ROOT / 'docs/from-scratch.md')}, and {folder}/CONTRACT.md\n"
          f"  Write  {folder}/src/main.cpp\n"
          f"  Grade  {course_command()} grade {shlex.quote(str(folder))}")
    return 0
