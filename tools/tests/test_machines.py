"""The course on machines unlike ours, and from downloads unlike a plain clone."""

import os
import shutil
import subprocess
import sys

import pytest
from coursetools.project import ROOT


def run(*command, cwd=None, **variables):
    return subprocess.run([*map(str, command)], cwd=cwd, text=True, timeout=900,
                          env=os.environ | variables, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def test_a_clone_made_for_windows_has_the_same_bytes(tmp_path):
    for name, autocrlf in ("linux", "false"), ("windows", "true"):
        run("git", "clone", "-c", f"core.autocrlf={autocrlf}", ROOT, tmp_path / name)
    diff = run("diff", "-rq", "--exclude=.git", "linux", "windows", cwd=tmp_path)
    assert (diff.returncode, diff.stdout) == (0, "")


@pytest.fixture(scope="module")
def download(tmp_path_factory):
    """The course as a ZIP file unpacks: no .git, and no execute bits."""
    folder = tmp_path_factory.mktemp("download") / "web server-main"
    for name in run("git", "ls-files", cwd=ROOT).stdout.splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / name)
    return folder


def course(download, *words):
    return subprocess.Popen(
        ["bash", "course", *words], cwd=download, text=True, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"COURSE_BUILD_DIR": "build", "CMAKE_BUILD_TYPE": "None"})


def test_two_commands_at_once_share_one_build(download):
    runs = [course(download, "test", "1") for _ in range(2)]
    outputs = "".join(process.communicate()[0] for process in runs)
    assert [process.returncode for process in runs] == [0, 0], outputs
    assert outputs.count("Waiting for another build") == 1
    assert outputs.count("100% tests passed") == 2


@pytest.mark.parametrize("words", ["progress", "demo 1", "practice 1", "bug"])
def test_a_download_without_execute_bits_works_through_bash(download, words):
    process = course(download, *words.split())
    output, _ = process.communicate()
    assert process.returncode == 0, output


def test_no_tool_runs_a_script_by_its_execute_bit():
    script = r'(ROOT / "|root/)tools/(build|setup)\.sh'
    found = run("git", "grep", "-nE", script, "course", "tools/*.sh", "tools/coursetools",
                cwd=ROOT).stdout.splitlines()
    assert found and [line for line in found if "bash" not in line] == []


def test_run_says_how_to_keep_curl_away_from_a_proxy(download, tmp_path):
    def output(**variables):
        (tmp_path / "cmake").write_text("#!/bin/sh\nexit 1\n")  # Stops before the build.
        (tmp_path / "cmake").chmod(0o755)
        return run("bash", download / "course", "run", COURSE_BUILD_DIR=str(tmp_path),
                   PATH=f"{tmp_path}:{os.environ['PATH']}",
                   http_proxy="http://127.0.0.1:1", **variables).stdout

    assert "export no_proxy=127.0.0.1,localhost,corp\n" in output(no_proxy="corp")
    assert "proxy" not in output(no_proxy="localhost,127.0.0.1")


class BareSystem:
    """A PATH with no database programs, and a package manager that only records."""

    def __init__(self, folder):
        self.folder = folder
        for name in "bash", "env", "head", "readlink":
            (folder / name).symlink_to(shutil.which(name))
        self.add("sudo", 'import os; os.execvp(sys.argv[1], sys.argv[1:])')

    def add(self, name, code=""):
        (self.folder / name).write_text(f"#!{sys.executable}\nimport sys\n{code}\n")
        (self.folder / name).chmod(0o755)

    def add_apt(self, policies):
        self.add("apt-get", "print('apt-get', *sys.argv[1:])")
        self.add("apt-cache", f"print({policies}.get(sys.argv[2], ''), end='')")

    def setup(self):
        return run("bash", ROOT / "tools/setup.sh", "prompt", PATH=str(self.folder),
                   http_proxy="")


def policy(name, candidate):
    return f"{name}:\n  Installed: (none)\n  Candidate: {candidate}\n  Version table:\n"


PLAIN, VERSIONED = "mariadb-client-core", "mariadb-client-core-10.6"
ONLY_VERSIONED = {VERSIONED: policy(VERSIONED, "1:10.6.23")}


@pytest.mark.parametrize("policies, installed", [
    (ONLY_VERSIONED | {PLAIN: policy(PLAIN, "1:10.11.6")}, PLAIN),
    (ONLY_VERSIONED, VERSIONED),
    (ONLY_VERSIONED | {PLAIN: policy(PLAIN, "(none)")}, VERSIONED),
    (ONLY_VERSIONED | {PLAIN: policy(VERSIONED, "1:10.6.23")}, VERSIONED),
])
def test_setup_asks_apt_which_name_exists(tmp_path, policies, installed):
    system = BareSystem(tmp_path)
    system.add_apt(policies)
    assert system.setup().stdout.endswith(f"--no-remove {installed}\n")


def test_setup_names_a_package_that_apt_does_not_have(tmp_path):
    system = BareSystem(tmp_path)
    system.add_apt({})
    done = system.setup()
    assert done.returncode == 1 and f"no package {PLAIN} or {VERSIONED}" in done.stdout


@pytest.mark.parametrize("manager, advice", [
    ("dnf", "sudo dnf install mariadb\n"),
    ("pacman", "sudo pacman -S --needed mariadb-clients\n"),
    ("zypper", f"your system's packages for: {PLAIN}\n"),
])
def test_without_apt_setup_says_what_to_install(tmp_path, manager, advice):
    system = BareSystem(tmp_path)
    system.add(manager)
    done = system.setup()
    assert done.returncode == 1 and advice in done.stdout
