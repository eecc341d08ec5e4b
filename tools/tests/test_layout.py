"""The rules that keep the stages small enough to read. See docs/CONTRIBUTING.md."""

import re
from collections import Counter

import pytest
from coursetools.project import ROOT

MOST_FILES_IN_A_FOLDER = 12
MOST_TAUGHT_LINES = 6000
STAGES = sorted(ROOT.glob("stage0[1-8]_*"))
each_stage = pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)


def sources(stage):
    """The files in include/ and src/, relative to the stage."""
    found = [*stage.glob("include/**/*"), *stage.glob("src/**/*")]
    return sorted(file.relative_to(stage) for file in found if file.is_file())


def taught(stage):
    return [file for file in sources(stage) if "support" not in file.parts]


@each_stage
def test_a_folder_has_at_most_twelve_files(stage):
    counts = Counter(str(file.parent) for file in sources(stage))
    assert max(counts.values()) <= MOST_FILES_IN_A_FOLDER, counts


def test_the_taught_path_has_at_most_6000_lines():
    lines = {stage.name: sum((stage / file).read_text().count("\n")
                             for file in taught(stage)) for stage in STAGES}
    assert len(lines) == 8
    assert sum(lines.values()) <= MOST_TAUGHT_LINES, lines


@each_stage
def test_no_task_is_under_support(stage):
    task = re.compile(r"^ *// Task \d+ \[", re.MULTILINE)
    with_tasks = {file for file in sources(stage)
                  if task.search((stage / file).read_text())}
    assert with_tasks and with_tasks <= set(taught(stage))


@each_stage
def test_the_readme_names_each_taught_file(stage):
    names = set(re.findall(r"\w+\.(?:h|cpp)\b", (stage / "README.md").read_text()))
    assert [str(file) for file in taught(stage) if file.name not in names] == []
