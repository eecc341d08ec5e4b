"""Build trees in which a learner's code takes the place of the course's.

A workshop builds from copies of the stages. A copy is rewritten only when its content
changes, so one tree serves every stage and every hunt, and rebuilds only what differs.
The tests are always the course's own, and a learner's folder is only ever read.
"""

import fcntl
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from coursetools.project import BUILD, ROOT, CourseError
from coursetools.stages import CODE_FOLDERS, STAGES, Stage, files_in


def _with_learners_code(stage: Stage, folder: Path) -> dict[Path, bytes]:
    course = files_in(stage.folder)
    files = {name: course[name] for name in course if name.parts[0] not in CODE_FOLDERS}
    for name, data in files_in(folder, *CODE_FOLDERS).items():
        if data != course.get(name):
            # The compiler, the sanitizers and gdb then name the file to edit.
            path = json.dumps(str(folder / name), ensure_ascii=False)
            data = f"#line 1 {path}\n".encode() + data.removeprefix(b"\xef\xbb\xbf")
        files[name] = data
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
    def built(self, program: str, learners: dict[Stage, Path]) -> Iterator[Path]:
        """Yields the program. Until then and meanwhile, other commands wait."""
        self.folder.mkdir(parents=True, exist_ok=True)
        tree = self.folder.resolve()
        with open(tree / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            command = [str(ROOT / "tools/build.sh"), program, *self.options]
            for stage in STAGES:
                copy = tree / "copies" / stage.name
                if stage in learners:
                    _update(copy, _with_learners_code(stage, learners[stage]))
                else:
                    _update(copy, files_in(stage.folder))
                command.append(f"-DCOURSE_STAGE_DIR_{stage.number:02}={copy}")
            environment = os.environ | {"COURSE_BUILD_DIR": str(tree)}
            if subprocess.run(command, env=environment).returncode != 0:
                raise CourseError("that does not build; mend the first error above")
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
