"""The ./course command, as far as it builds nothing. It runs outside the repository."""

from pathlib import Path

import pytest
from coursetools.learner.hunts import all_hunts
from coursetools.learner.patches import apply_patch
from coursetools.learner.practice import find_body
from coursetools.project import CourseError
from coursetools.stages import STAGES, files_in


def test_alone_it_prints_stages_commands_and_the_next_step(learner):
    output = learner.course()
    for stage in STAGES:
        assert stage.name in output
    for command in "run test build demo diff practice check bug db book bench".split():
        assert f"\n  {command} " in output
    assert "Next: ./course practice 1" in output
    assert not learner.practice.exists()


@pytest.mark.parametrize("typed, meant", [
    ("chekc", "check"), ("practise", "practice"), ("rnu", "run"), ("tests", "test"),
    ("biuld", "build"), ("bugs", "bug"), ("DIFF", "diff"), ("hlep", "help")])
def test_a_mistyped_command_gets_the_nearest(learner, typed, meant):
    assert f"did you mean '{meant}'?" in learner.course(typed, 3, status=2)


@pytest.mark.parametrize("name", ["3", "03", "stage03_threadpool", "stage03_threadpool/"])
def test_a_stage_has_several_names(learner, name):
    learner.course("practice", name)
    assert [path.name for path in learner.practice.iterdir()] == ["stage03_threadpool"]


@pytest.mark.parametrize("command", ["practice", "check", "test"])
@pytest.mark.parametrize("name", ["0", "9", "../x", ""])
def test_a_stage_that_does_not_exist_is_refused(learner, command, name):
    assert "choose 1 to 8" in learner.course(command, name, status=2)


def test_a_second_practice_says_that_it_exists_and_changes_nothing(learner):
    learner.course("practice", 3)
    learner.edit("stage03_threadpool/src/thread_pool.cpp", "// Task 1", "// Mine")
    before = files_in(learner.practice)
    assert "exists already" in learner.course("practice", 3)
    assert files_in(learner.practice) == before


def test_check_before_practice_says_how_to_start(learner):
    assert "./course practice 2" in learner.course("check", 2, status=1)


def test_hunts_are_listed_by_symptom_only(learner):
    output = learner.course("bug")
    for hunt in all_hunts():
        assert hunt.symptom in output and hunt.hints[0] not in output
    assert learner.course("bug", 3).count("stage0") == 1


def test_hints_come_one_at_a_time_and_the_answer_last(learner):
    assert "Hint 2" not in learner.course("bug", "sudden-death", "--hint")
    assert "Hint 2" in learner.course("bug", "sudden-death", "--hint", 2)
    assert "SIGPIPE" in learner.course("bug", "sudden-death", "--explain")


def test_a_mistyped_hunt_gets_the_nearest(learner):
    assert "'sudden-death'?" in learner.course("bug", "suden-death", status=1)


def test_a_body_ends_at_its_own_brace():
    body = """{ if (a) { f("}\\"}", '}', '\\'', 1'000, R"x(")})x"); }  // don't }
        /* } */ }"""
    source = f"void F(T t = {{}}) {body}\nvoid G() {{}}"
    opening, closing = find_body(source, 0)
    assert source[opening:closing + 1] == body


PATCH = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-two\n+2\n"


def test_a_patch_finds_its_lines_wherever_they_have_moved():
    patched = apply_patch(PATCH, {Path("f"): "one\nnot two\ntwo\n"})
    assert patched == {Path("f"): "one\nnot two\n2\n"}


@pytest.mark.parametrize("text", ["one\n", "one\ntwo\nthree\ntwo\n"])
def test_a_patch_that_fits_nowhere_or_twice_is_refused(text):
    with pytest.raises(CourseError):
        apply_patch(PATCH, {Path("f"): text})
