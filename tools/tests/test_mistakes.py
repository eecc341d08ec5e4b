"""`./course check` catches every mistake that a chapter warns of.

Each mistake is a file stageNN/tests/mistakes/NAME.patch. To build them all takes a long
time, so that is done only if COURSE_BUILD_MISTAKES is set.
"""

import os
import re
from fnmatch import fnmatchcase

import pytest
from coursetools.learner.gtest import run_tests
from coursetools.learner.patches import PatchFile, apply_patch
from coursetools.learner.workshop import QUICK, Work, Workshop
from coursetools.stages import STAGES

MISTAKES = [pytest.param(stage, path, id=f"{stage.name}-{path.stem}") for stage in STAGES
            for path in sorted(stage.folder.glob("tests/mistakes/*.patch"))]


def names_of_tests(stage):
    """Suite.Name of each test in the sources."""
    sources = "".join(path.read_text() for path in stage.folder.glob("tests/**/*.cpp"))
    return [f"{suite}.{name}" for suite, name in
            re.findall(r"(?m)^\w*TEST\w*\(\s*(\w+),\s*(\w+)\)", sources)]


def without_parameters(pattern):
    """Models/Echo.Works/0 is a run of the test Echo.Works."""
    suite, dot, name = pattern.partition(".")
    return suite.removesuffix("/*").split("/")[-1] + dot + name.split("/")[0]


@pytest.mark.parametrize("stage, path", MISTAKES)
def test_it_applies_and_names_a_test_that_exists(stage, path):
    mistake = PatchFile.read(path)
    assert mistake.one("Mistake")
    assert apply_patch(mistake.diff, stage.code()) != stage.code()
    names = names_of_tests(stage)
    for pattern in mistake.one("Test").split(":"):
        assert any(fnmatchcase(name, without_parameters(pattern)) for name in names)


@pytest.mark.skipif(not os.environ.get("COURSE_BUILD_MISTAKES"),
                    reason="set COURSE_BUILD_MISTAKES=1")
@pytest.mark.parametrize("stage, path", MISTAKES)
def test_it_is_caught(stage, path, shared_build):
    mistake = PatchFile.read(path)
    work = Work(stage, stage.folder, apply_patch(mistake.diff, stage.code()))
    workshop = Workshop(shared_build / "check", QUICK.options)
    target = f"stage{stage.number:02}_tests"
    with workshop.built(target, [work]) as program:
        outcome = run_tests(program, mistake.one("Test"))
    assert outcome.problem and outcome.test, f"not caught: {mistake.one('Mistake')}"
