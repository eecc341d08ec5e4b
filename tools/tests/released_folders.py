"""Practice folders as version 1.0.0 made them, filled in by two imagined learners.

"ours" writes that version's own solutions, from learners/solutions-1.0.0.tar.xz.
"other" writes different ones, with helpers, members, includes and files of their own,
from learners/stageNN_name.txt. Their editor reformats every file, and saves it with
CRLF and a byte order mark.
"""

import re
import subprocess
from pathlib import Path

from coursetools.learner.folders import hand_over
from coursetools.learner.update.release import ARCHIVE, files_in_archive
from coursetools.stages import TASK_LINE

LEARNERS = Path(__file__).with_name("learners")
EMPTY_BODY = re.compile(r"(?: *// Read .*\n)* *Unwritten\(.*task=\*/(\d+)\);\n")
HEADING = re.compile(r"(add|insert|solve)(?: in)? ([\w/.]+)(?:(?: before)?: (.*))?")
STYLE = ("{BasedOnStyle: Microsoft, ColumnLimit: 72, PointerAlignment: Right, "
         "NamespaceIndentation: All, UseTab: Always}")


def as_made(name):
    """`name` is a stage's, or bugs/NAME."""
    return files_in_archive(ARCHIVE, Path(name))


def hunt_names():
    return sorted({file.parts[0] for file in as_made("bugs")})


def task_count(stage):
    return max(map(int, EMPTY_BODY.findall("".join(as_made(stage.name).values()))))


def with_body(source, after, body, last_task):
    empty = EMPTY_BODY.search(source, source.index(after))
    if int(empty[1]) > last_task:
        return source
    return source[:empty.start()] + body + source[empty.end():]


def solved_as_ours(stage, last_task):
    files = as_made(stage.name)
    solved = files_in_archive(LEARNERS / "solutions-1.0.0.tar.xz", Path(stage.name))
    for name, source in solved.items():
        for mark in TASK_LINE.finditer(source):
            body = re.search(r"(?s)\{\n(.*?\n)\}\n", source[mark.end():])[1]
            files[name] = with_body(files[name], mark[0], body, last_task)
    return files


def solved_otherwise(stage, last_task):
    files = as_made(stage.name)
    _, *steps = re.split(r"(?m)^=== (.*)\n", (LEARNERS / f"{stage.name}.txt").read_text())
    for heading, code in zip(steps[::2], steps[1::2]):
        action, name, place = HEADING.fullmatch(heading).groups()
        name = Path(name)
        if action == "add":
            files[name] = code
        elif action == "solve":
            files[name] = with_body(files[name], place, code, last_task)
        else:
            line = files[name].rindex("\n", 0, files[name].index(place)) + 1
            files[name] = files[name][:line] + code + files[name][line:]
    return files


def save_as_on_windows(folder):
    sources = [path for path in folder.rglob("*") if path.suffix in (".h", ".cpp")]
    subprocess.run(["clang-format-16", "-i", f"--style={STYLE}", *sources], check=True)
    for path in sources:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))


def make(practice, stage, who, last_task=99):
    folder = practice / stage.name
    solve = solved_as_ours if who == "ours" else solved_otherwise
    hand_over(folder, solve(stage, last_task))
    if who == "other":
        save_as_on_windows(folder)
    return folder
