"""clangd understands the stages and a learner's folders before anything is built."""

import re
import subprocess

import pytest
from conftest import REPOSITORY
from coursetools.stages import STAGES


def complaints(file):
    """What an editor would underline. --check-lines skips clangd's tests of itself."""
    log = subprocess.run(["clangd", f"--check={file}", "--check-lines=1"], text=True,
                         capture_output=True).stderr
    assert "All checks completed" in log, log
    return re.findall(r"(?m)^E\[.*", log)


@pytest.mark.parametrize("file", ["stage02_log/include/log/blocking_queue.h",
                                  "stage04_sqlpool/src/sql_connection.cpp",
                                  "stage08_server/demo.cpp"])
def test_a_stage_of_the_course(file):
    assert not complaints(REPOSITORY / file)


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_a_new_practice_folder(learner, stage):
    learner.course("practice", stage.number)
    assert not complaints(learner.practice / stage.name / stage.tasks()[-1].files[0])


def test_a_hunt_is_read_with_the_learners_header_and_not_the_courses(learner):
    learner.course("bug", "sudden-death")
    folder = "bugs/sudden-death"
    learner.edit(f"{folder}/src/buffer.cpp", "read_ += size;", "read_ += size + mine_;")
    assert "mine_" in complaints(learner.practice / folder / "src/buffer.cpp")[0]
    learner.edit(f"{folder}/include/buffer/buffer.h", " private:", " private: int mine_;")
    assert not complaints(learner.practice / folder / "src/buffer.cpp")
