"""The eight stages, and the tasks that their source marks with a comment line."""

import argparse
import os
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from coursetools.project import ROOT, stage_number

PRACTICE = Path(os.environ.get("COURSE_PRACTICE_DIR") or ROOT / "practice").absolute()
CODE_FOLDERS = ("include", "src")
TASK_LINE = re.compile(r"^// Task (\d+) \[(\w+)\]: (.+)\n", re.MULTILINE)


def shown(path: Path) -> str:
    """The path as one would type it in the current folder."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 88, initial_indent=indent, subsequent_indent=indent,
                         break_on_hyphens=False, break_long_words=False)


def files_in(folder: Path, *parts: str) -> dict[Path, bytes]:
    """Reads the files under folder/part, except those that tools and editors hide."""
    found = {}
    for part in parts or ("",):
        for path in sorted((folder / part).rglob("*")):
            name = path.relative_to(folder)
            hidden = any(piece.startswith((".", "__pycache__")) for piece in name.parts)
            if path.is_file() and not hidden:
                found[name] = path.read_bytes()
    return found


@dataclass(frozen=True)
class Task:
    number: int
    suite: str
    text: str
    files: tuple[Path, ...]  # Relative to the stage's folder.

    @property
    def tests(self) -> str:
        """A GoogleTest filter for the suite, be it plain, parameterised or typed."""
        return f"{self.suite}.*:*/{self.suite}.*:{self.suite}/*.*"


@dataclass(frozen=True)
class Stage:
    number: int
    module: str
    summary: str

    @property
    def name(self) -> str:
        return f"stage{self.number:02}_{self.module}"

    @property
    def folder(self) -> Path:
        return ROOT / self.name

    @property
    def practice(self) -> Path:
        return PRACTICE / self.name

    def code(self) -> dict[Path, str]:
        """The course's own include/ and src/."""
        files = files_in(self.folder, *CODE_FOLDERS)
        return {name: data.decode() for name, data in files.items()}

    def tasks(self) -> list[Task]:
        marks: dict[int, list[tuple[str, str, Path]]] = {}
        for name, source in self.code().items():
            for number, suite, text in TASK_LINE.findall(source):
                marks.setdefault(int(number), []).append((suite, text, name))
        tasks = []
        for number, functions in sorted(marks.items()):
            suites, texts, files = zip(*functions)
            text = "; ".join(text.rstrip(".") for text in texts)
            tasks.append(Task(number, suites[0], text, tuple(dict.fromkeys(files))))
        return tasks

    def reading(self, task: Task) -> list[str]:
        """Where a task is explained, from the top of the repository."""
        pages = sorted(ROOT.glob(f"docs/{self.number:02}-{self.module}*.md"))
        anchor = f"task-{task.number}"
        for page in pages:  # A long chapter has several pages.
            if re.search(rf"(?m)\"{anchor}\"|^#+ Task {task.number}\b", page.read_text()):
                return [f"docs/{page.name}#{anchor}"]
        headers = [h for h in self.folder.glob("include/**/*.h")
                   if h.stem in {file.stem for file in task.files}]
        suite = re.compile(rf"TEST\w*\({task.suite},")
        tests = [t for t in self.folder.glob("tests/*.cpp")
                 if suite.search(t.read_text())]
        return [str(path.relative_to(ROOT)) for path in sorted(headers) + sorted(tests)]


STAGES = [
    Stage(1, "buffer", "bytes that arrive in pieces"),
    Stage(2, "log", "a blocking queue and a logger"),
    Stage(3, "threadpool", "workers that share a queue"),
    Stage(4, "sqlpool", "database connections on loan"),
    Stage(5, "epoll", "the reactor, in three models"),
    Stage(6, "http", "parsing, routing and files"),
    Stage(7, "timer", "deadlines in a heap"),
    Stage(8, "server", "accounts, uploads and wiring"),
]


def stage_named(name: str) -> Stage:
    """For argparse. Unlike stage_number(), it refuses chapter 0, which has no module."""
    try:
        number = stage_number(name)
    except argparse.ArgumentTypeError:
        number = 0
    if number == 0:
        raise argparse.ArgumentTypeError(f"no stage '{name}'; choose 1 to 8")
    return STAGES[number - 1]
