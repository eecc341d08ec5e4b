"""Build trees in which a learner's code takes the place of the course's.

A workshop builds from copies of the stages. A copy is rewritten only when its content
changes, so one tree serves every stage and every hunt, and rebuilds only what differs.
The tests are always the course's own, and a learner's folder is only ever read.
"""

import fcntl
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from coursetools.learner.code import CHANGED_CALL, Files, calls, encode, is_cpp
from coursetools.learner.code import line_directive, with_solutions
from coursetools.learner.cpp import words_of
from coursetools.project import BUILD, ROOT, CourseError
from coursetools.stages import CODE_FOLDERS, STAGES, Stage, files_in


@dataclass(frozen=True)
class Work:
    """A learner's version of a stage's include/ and src/."""

    stage: Stage
    folder: Path  # Messages name the files as if they were here.
    files: Files


class BuildError(CourseError):
    def __init__(self, output: str) -> None:
        super().__init__("that does not build; mend the first error above")
        self.output = output  # Of a quiet build.


def _whole_stage(work: Work) -> dict[Path, bytes]:
    course = files_in(work.stage.folder)
    files = {name: course[name] for name in course if name.parts[0] not in CODE_FOLDERS}
    code = with_solutions(work.stage, work.files,
                          lambda function: calls(function, CHANGED_CALL), work.folder)
    for name, text in code.items():
        ours = course.get(name, b"")
        if name.suffix == ".h" and words_of(text) == words_of(ours.decode()):
            files[name] = ours  # Or a new layout would compile all the tests again.
        elif is_cpp(name) and encode(text) != ours:
            files[name] = encode(line_directive(1, work.folder / name) + text)
        else:
            files[name] = encode(text)
    return files


def _update(copy: Path, files: dict[Path, bytes]) -> None:
    present = files_in(copy)
    for name in present.keys() - files.keys():
        (copy / name).unlink()
    for name, data in files.items():
        if present.get(name) != data:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(data)


@dataclass(frozen=True)
class Workshop:
    folder: Path
    options: tuple[str, ...] = ()  # For CMake.

    @contextmanager
    def built(self, program: str, works: list[Work],
              quiet: bool = False) -> Iterator[Path]:
        """Yields the program. Until then and meanwhile, other commands wait."""
        self.folder.mkdir(parents=True, exist_ok=True)
        tree = self.folder.resolve()
        with open(tree / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            command = ["bash", str(ROOT / "tools/build.sh"), program, *self.options]
            learners = {work.stage: _whole_stage(work) for work in works}
            for stage in STAGES:
                copy = tree / "copies" / stage.name
                _update(copy, learners.get(stage) or files_in(stage.folder))
                command.append(f"-DCOURSE_STAGE_DIR_{stage.number:02}={copy}")
            environment = os.environ | {"COURSE_BUILD_DIR": str(tree)}
            if quiet:
                environment["LC_ALL"] = "C.UTF-8"  # The caller reads the errors.
            build = subprocess.run(command, env=environment, errors="replace",
                                   stderr=subprocess.PIPE if quiet else None)
            if build.returncode != 0:
                raise BuildError(build.stderr or "")
            yield tree / "bin" / program

    def with_course_paths(self, text: str) -> str:
        """Names the course's files where `text` names their copies."""
        return text.replace(f"{self.folder.resolve()}/copies/", "")


# Not optimised, so that it builds fast. An index past the end of a vector aborts.
_CHECKED = "-DCMAKE_CXX_FLAGS=-D_GLIBCXX_ASSERTIONS"
QUICK = Workshop(BUILD / "check", ("-DCMAKE_BUILD_TYPE=None", _CHECKED))
DEBUG = Workshop(
    BUILD / "check-debug",
    ("-DCMAKE_BUILD_TYPE=Debug", "-DCOURSE_SANITIZE=address,undefined", _CHECKED),
)
MINE = Workshop(BUILD / "mine")
