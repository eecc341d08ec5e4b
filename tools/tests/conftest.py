"""WEBSERVER_BIN is the bin/ folder of a finished build; build/bin by default."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "tools"))


@pytest.fixture(scope="session")
def programs():
    return Path(os.environ.get("WEBSERVER_BIN", REPOSITORY / "build/bin")).absolute()


class Learner:
    """Types commands, in a home of their own outside the repository."""

    def __init__(self, home, build):
        self.home = home
        self.practice = home / "practice"
        self.environment = os.environ | {
            "COURSE_PRACTICE_DIR": str(self.practice),
            "COURSE_BUILD_DIR": str(build),
            "XDG_DATA_HOME": str(home / "data"),
        }

    def start(self, *words):
        return subprocess.Popen(
            [REPOSITORY / "course", *map(str, words)], cwd=self.home, text=True,
            env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def course(self, *words, status=0):
        process = self.start(*words)
        output, _ = process.communicate()
        assert process.returncode == status, output
        return output

    @contextmanager
    def serving(self, *flags):
        """Yields the address of `run --mine`, and what it printed before that."""
        said = ""
        with self.start("run", *flags, "--mine", "--port", 0) as server:
            try:
                while not (url := re.search(r"http://127\.0\.0\.1:\d+", said)):
                    line = server.stdout.readline()
                    assert line, said
                    said += line
                yield url[0], said
            finally:
                server.terminate()

    @staticmethod
    def get(url):
        with build_opener(ProxyHandler({})).open(url) as reply:
            return reply.read()

    def edit(self, file, old, new):
        text = (self.practice / file).read_text()
        assert text.count(old) == 1
        (self.practice / file).write_text(text.replace(old, new))


@pytest.fixture(scope="session")
def shared_build(programs, tmp_path_factory):
    """`check` and `run --mine` share one unoptimised tree, which outlives the run."""
    build = tmp_path_factory.mktemp("build")
    for name, tree in [("check", "check"), ("mine", "check"), ("check-debug",) * 2]:
        (programs.parent / tree).mkdir(parents=True, exist_ok=True)
        (build / name).symlink_to(programs.parent / tree)
    return build


@pytest.fixture
def learner(tmp_path, shared_build):
    return Learner(tmp_path, shared_build)
