"""Fixtures for the tests that drive the real program. Run them with

    WEBSERVER_BIN=build/bin pytest-3 stage08_server/tests/e2e
"""

import os
import resource
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

# The harness uses the grader's HTTP client and its checks.
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
pytest.register_assert_rewrite("harness")
from harness import Server  # noqa: E402
from harness.site import make_site  # noqa: E402

os.umask(0o022)  # The server sends only files that others may read.
_, MOST_FILES = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (MOST_FILES, MOST_FILES))


@pytest.fixture
def start(tmp_path):
    """start(*flags) gives a Server that is stopped, and checked, after the test."""
    with ExitStack() as servers:
        def start_server(*flags, data_dir=tmp_path / "data", **options):
            return servers.enter_context(Server(data_dir, *flags, **options))
        yield start_server


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    """One database that many servers share: pass them `--db-socket database.socket`."""
    with Server(tmp_path_factory.mktemp("db"), "--db-pool", 1) as owner:
        yield owner.database


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    """A folder for --root that holds harness.site.FILES."""
    return make_site(tmp_path_factory.mktemp("site") / "root")
