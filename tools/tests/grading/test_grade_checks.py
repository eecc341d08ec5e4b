"""Each check fails on a server with its fault, and passes on correct servers."""

import json
import resource
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from coursetools.grade.command import prepared
from coursetools.grade.levels import CHECKS, LEVELS
from coursetools.grade.runner import LevelRun
from coursetools.grade.subject import Command
from coursetools.project import ROOT

HERE = Path(__file__).parent
FAULTY = (sys.executable, "-S", "-B", str(HERE / "faulty_server.py"),
          "{port}", "{root}", "{timeout}")
LEVEL_OF = {check.name: level for level in LEVELS for check in level.checks}


@pytest.fixture(scope="module")
def subject():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with prepared(Command(FAULTY, (), database_words=("{db_socket}",))) as subject:
        yield subject


def with_fault(subject, name):
    subject.command = replace(subject.command, words=("env", f"FAULT={name}", *FAULTY))
    return subject


@pytest.mark.parametrize("level", LEVELS, ids=lambda level: level.page)
def test_server_without_a_fault_passes(subject, level):
    results = LevelRun(with_fault(subject, ""), level, level.checks).results()
    assert [result for result in results if result.status != "pass"] == []


@pytest.mark.parametrize("name", CHECKS)
def test_check_finds_its_fault(subject, name):
    run = LevelRun(with_fault(subject, name), LEVEL_OF[name], [CHECKS[name]])
    run.patience = 0.5
    [result] = run.results()
    assert result.status == "fail"
    assert bool(run.give_up) == (name == "listens"), "the server must have started"
    crashed = result.ending == "exited with status 1"
    assert not crashed or name in ("empty-visit", "bad-request-line", "same-port-again")


def test_every_check_has_a_name_of_its_own():
    assert len(CHECKS) == sum(len(level.checks) for level in LEVELS) >= 60


@pytest.mark.parametrize("name", CHECKS)
def test_book_states_the_rule(name):
    check, page = CHECKS[name], (ROOT / LEVEL_OF[name].path).read_text()
    assert f'| <a id="{name}"></a>`{name}` | {check.rule} |' in page
    assert (ROOT / f"docs/{check.chapter}.md").is_file()


def not_passed(file):
    return {check["name"]: check["status"]
            for level in json.loads(file.read_text())["levels"]
            for check in level["checks"] if check["status"] != "pass"}


def test_our_server_passes_everything_in_three_models_at_once(learner, programs):
    graders = [
        learner.start("grade", "--no-score", "--", programs / "webserver", "--model",
                      model, "--data-dir", model, "--port={port}", "--root={root}",
                      "--db-socket={db_socket}", "--idle-timeout={timeout}",
                      "--header-timeout={timeout}")
        for model in ("loops", "pool", "proactor")]
    for output in [grader.communicate()[0] for grader in graders]:
        assert output.endswith(f"\n{len(CHECKS)} of {len(CHECKS)} checks pass\n"), output


def test_nginx_passes_all_that_applies_to_it_but_the_half_close(learner, tmp_path):
    learner.course("grade", "--all", "--no-score", "--json", "result.json", "--", "bash",
                   HERE / "nginx.sh", tmp_path, "{port}", "{root}", "{timeout}", status=1)
    accounts = {check.name: "not tried" for check in LEVELS[8].checks}
    assert not_passed(tmp_path / "result.json") == {"half-close": "fail"} | accounts
