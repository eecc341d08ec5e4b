"""Every starter fails, every solution passes, and the tests catch every planted bug."""

import re
from functools import partial

import pytest
from coursetools.learner.folders import hand_over
from coursetools.learner.gtest import run_tests
from coursetools.learner.hunts import all_hunts
from coursetools.learner.practice import UNWRITTEN, find_body
from coursetools.stages import STAGES, TASK_LINE


def verdicts(output):
    return dict(re.findall(r"(?m)^Task (\d+) +(ok|not written|needs task|.*)", output))


def starter_compiles_and_fails_each_task(stage, learner, _):
    learner.course("practice", stage.number)
    output = learner.course("check", stage.number, status=1)
    assert len(verdicts(output)) == len(stage.tasks()), output
    assert set(verdicts(output).values()) <= {"not written", "needs task"}, output
    assert "Next is task 1:" in output and "warning:" not in output, output


def with_switches(source):
    """Tasks past $SOLVED act as if empty, so one build serves for every step."""
    for mark in reversed(list(TASK_LINE.finditer(source))):
        inside = find_body(source, mark.end())[0] + 1
        switch = f'if (atoi(getenv("SOLVED")) < {mark[1]}) Unwritten(0, {mark[1]});'
        source = source[:inside] + switch + source[inside:]
    return UNWRITTEN.read_text() + source if TASK_LINE.search(source) else source


def solution_passes_task_by_task_and_as_a_whole(stage, learner, monkeypatch):
    files = {name: with_switches(text) for name, text in stage.code().items()}
    hand_over(learner.practice / stage.name, files)
    learner.environment["SOLVED"] = str(len(stage.tasks()))
    output = learner.course("check", stage.number)
    assert list(verdicts(output).values()) == ["ok"] * len(stage.tasks()), output

    build = learner.environment["COURSE_BUILD_DIR"]
    program = f"{build}/check/bin/stage{stage.number:02}_tests"
    for task in stage.tasks():
        monkeypatch.setenv("SOLVED", str(task.number - 1))
        before = run_tests(program, task.tests)
        assert before.unwritten == task.number, f"{task.suite} must need its own task"
        if task != stage.tasks()[-1]:  # The last has passed above.
            monkeypatch.setenv("SOLVED", str(task.number))
            after = run_tests(program, task.tests)
            assert not after.problem, f"{task.suite} must need no later task"


def hunt_is_caught(hunt, learner, _):
    output = learner.course("bug", hunt.name, "--check", status=1)
    assert "The symptom is gone" not in output, output
    report = r"(?m)^\S+\.\S+: (wrong result|crash|deadlock|endless loop)"
    assert re.search(report, output), output


def proofs():
    """Stage by stage: a change to an early stage's header rebuilds all the later ones."""
    for stage in STAGES:
        for proof in (starter_compiles_and_fails_each_task,
                      solution_passes_task_by_task_and_as_a_whole):
            yield pytest.param(partial(proof, stage), id=f"{stage.name}-{proof.__name__}")
        for hunt in all_hunts():
            if hunt.stage == stage:
                name = f"{stage.name}-{hunt.name}-is_caught"
                yield pytest.param(partial(hunt_is_caught, hunt), id=name)


@pytest.mark.parametrize("proof", proofs())
def test(proof, learner, monkeypatch):
    proof(learner, monkeypatch)


def test_there_are_enough_tasks_and_hunts():
    assert sum(len(stage.tasks()) for stage in STAGES) >= 40
    hunts = all_hunts()
    assert len({hunt.name for hunt in hunts}) == len(hunts) >= 24
    assert all(len(hunt.hints) >= 2 for hunt in hunts)
    for stage in STAGES:
        assert sum(hunt.stage == stage for hunt in hunts) >= 2


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_tasks_count_from_one_and_say_where_to_read(stage):
    for number, task in enumerate(stage.tasks(), 1):
        assert task.number == number and stage.reading(task), task


@pytest.mark.parametrize("hunt", all_hunts(), ids=lambda hunt: hunt.name)
def test_patch_applies(hunt):
    assert hunt.planted() != hunt.stage.code()
