"""./course export makes a project that stands alone, and claims no more than is true."""

import os
import re
import subprocess
import sys

import released_folders
from conftest import REPOSITORY
from coursetools.stages import STAGES, files_in


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout


def test_the_project_has_the_learners_passing_tasks_and_says_so(learner):
    folder = learner.practice / STAGES[0].name
    released_folders.hand_over(folder, released_folders.solved_otherwise(STAGES[0], 4))
    source = f"{STAGES[0].name}/src/buffer.cpp"
    learner.edit(source, "? i - 1 : i;", "? i : i;")  # Task 4 is now wrong.
    text = (learner.practice / source).read_text()
    append = re.compile(r"(?s)void Buffer::Append\(.*?\n}\n")  # Task 2 is now a copy.
    copied = append.search((REPOSITORY / source).read_text())[0]
    learner.edit(source, append.search(text)[0], copied)

    assert "Your task 4 fails" in learner.course("export", "my server")
    project = learner.home / "my server"
    readme = (project / "README.md").read_text()
    claimed, same, others = re.split("I filled in these|These other functions", readme)
    assert re.findall(r"\| `(.*?)`", same) == ["Buffer::Append"]
    assert re.findall(r"\| `(.*?)`", claimed) == ["Buffer::MakeRoom", "Buffer::Consume"]
    assert "`Buffer::SlideToFront`" in others and "`SendOnce`" in others
    for link in re.findall(r"\]\((.*?)\)", readme):
        assert (project / link).exists()
    assert "SlideToFront" in (project / source).read_text()
    for data in files_in(project).values():
        assert b"Unwritten(" not in data and bytes(REPOSITORY) not in data

    # The end-to-end tests import nothing that was left behind.
    run(project, "env", "--unset=PYTHONPATH", sys.executable, "-m", "pytest",
        "--collect-only", "stage08_server/tests/e2e")

    # The whole project takes minutes, and differs from the course only in this stage.
    whole = os.environ.get("COURSE_BUILD_ALL")
    run(project, "cmake", "-S", ".", "-B", "build", "-G", "Ninja")
    run(project, "cmake", "--build", "build", "--target", "all" if whole else "stage01")
    run(project, "ctest", "--test-dir", "build", "--output-on-failure",
        "--no-tests=error", "-L", "stage" if whole else "stage01")


def test_with_no_work_it_claims_nothing(learner):
    (learner.home / "empty").mkdir()
    learner.course("export", "empty")
    readme = (learner.home / "empty/README.md").read_text()
    assert "I wrote these" not in readme and readme.count("| 0 of ") == 8


def test_it_overwrites_nothing(learner):
    (learner.home / "taken").mkdir()
    (learner.home / "taken/README.md").write_text("Mine.")
    for name in ("taken", "taken/README.md"):
        assert "exists already" in learner.course("export", name, status=1)
    assert (learner.home / "taken/README.md").read_text() == "Mine."
    inside = learner.practice / STAGES[0].name / "src/out"
    assert "inside a stage" in learner.course("export", inside, status=1)
