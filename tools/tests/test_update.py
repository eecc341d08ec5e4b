"""A learner's folder keeps working after the course has changed."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import released_folders
from conftest import REPOSITORY
from coursetools.learner.changes import Changes
from coursetools.learner.code import solutions
from coursetools.learner.folders import hand_over
from coursetools.learner.practice import exercise_of, starter
from coursetools.learner.update.text import rename
from coursetools.stages import STAGES, files_in

BUFFER = "stage01_buffer/src/buffer.cpp"


def verdicts(output):
    found = re.findall(r"(?m)^Task (\d+) +(ok|changed|not written|needs task|\S+) ?[,\s]",
                       output)
    return {int(number): verdict for number, verdict in reversed(found)}


def tasks_with_a_new_rule(stage):
    changes = Changes.of(stage)
    names = {rename(name, changes.renamed) for name in changes.changed_rules}
    return {found.task for name, found in solutions(stage).items() if name in names}


def finish(process):
    output, _ = process.communicate()
    assert "Traceback" not in output, output
    return output


@pytest.mark.parametrize("who, share", [("ours", 1), ("ours", 0.5), ("other", 1)])
@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_a_released_task_passes_unless_its_rule_changed(learner, stage, who, share):
    released = released_folders.task_count(stage)
    solved = int(released * share)
    folder = released_folders.make(learner.practice, stage, who, solved)
    before = files_in(folder)

    output = finish(learner.start("check", stage.number))
    assert len(verdicts(output)) == len(stage.tasks()), output
    for task, verdict in verdicts(output).items():
        if verdict == "changed":
            assert task in tasks_with_a_new_rule(stage) or task > released, output
            assert f"Task {task} has changed" in output
        elif task <= solved:
            assert verdict == "ok", output
        else:
            assert verdict in ("not written", "needs task"), output
    if set(verdicts(output).values()) == {"ok"}:
        assert "So do the stage's" in output, output
    assert files_in(folder.with_name(f"{stage.name}.before-update-1")) == before


def test_the_server_runs_on_released_stages(learner):
    # Stage 02's tasks are in a header, so with it the whole server is compiled again.
    stages = STAGES if os.environ.get("COURSE_BUILD_ALL") else STAGES[4:]
    for stage in stages:
        released_folders.make(learner.practice, stage, "ours")
    with learner.serving("--no-db") as (url, said):
        assert learner.get(url)
    assert said.count("yours, from") == len(stages)


def test_two_commands_at_once_make_one_update(learner):
    released_folders.make(learner.practice, STAGES[0], "ours")
    (learner.practice / STAGES[0].name / "notes.md").write_text("Mine.")
    outputs = list(map(finish, [learner.start("check", 1) for _ in range(2)]))
    assert all("6 of 6 tasks pass" in output for output in outputs), outputs
    assert sum("is kept whole" in output for output in outputs) == 1
    assert len(list(learner.practice.iterdir())) == 2
    assert (learner.practice / STAGES[0].name / "notes.md").read_text() == "Mine."


def test_progress_reads_a_released_folder_and_leaves_it_alone(learner):
    folder = released_folders.make(learner.practice, STAGES[0], "ours", 2)
    (folder / ".passed").write_text("1 2")
    before = files_in(learner.practice)
    assert re.search(r"stage01_buffer .* 2 of 6", learner.course("progress"))
    assert files_in(learner.practice) == before


def test_a_half_typed_file_is_named_and_nothing_changes(learner):
    released_folders.make(learner.practice, STAGES[0], "ours")
    learner.edit(BUFFER, "  read_ += size;", "  if (size > 0) { read_ += size;")
    before = files_in(learner.practice)
    assert re.search(r"src/buffer.cpp, line \d+", learner.course("check", 1, status=1))
    assert files_in(learner.practice) == before


def test_code_that_no_longer_builds_holds_up_no_other_task(learner):
    released_folders.make(learner.practice, STAGES[0], "ours")
    learner.edit(BUFFER, "  read_ += size;", "  read_ += Helper(size);")
    learner.edit(BUFFER, "// Task 3", "size_t Helper(size_t n) { return Gone(n); }\n//")
    output = learner.course("check", 1, status=1)
    assert verdicts(output) == {n: "changed" if n == 3 else "ok" for n in range(1, 7)}
    assert "Helper is disabled" in output
    assert "read_ += Helper(size);" in (learner.practice / BUFFER).read_text()
    assert "5 of 6" in learner.course("progress")


def test_a_released_hunt_keeps_its_mistake_or_its_fix(learner):
    for name in ("sudden-death", "port-in-use"):
        folder = f"bugs/{name}"
        hand_over(learner.practice / folder, released_folders.as_made(folder))
    learner.edit("bugs/sudden-death/src/socket.cpp",
                 "size(), 0)", "size(), MSG_DONTROUTE * 0 | MSG_NOSIGNAL)")
    released_folders.save_as_on_windows(learner.practice)
    assert "Mended." in learner.course("bug", "sudden-death", "--check")
    assert "MSG_DONTROUTE" in (learner.practice / "bugs/sudden-death/src/socket.cpp"
                               ).read_text()
    assert "wrong result" in learner.course("bug", "port-in-use", "--check", status=1)


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_next_change_is_carried_too_in_a_download_with_no_git(learner):
    course = learner.home / "a ZIP"
    for name in ("tools", ".vscode", "docs", *(stage.name for stage in STAGES)):
        shutil.copytree(REPOSITORY / name, course / name, copy_function=shutil.copyfile)
    for name in ("course", "CMakeLists.txt"):
        shutil.copyfile(REPOSITORY / name, course / name)
    learner.environment["COURSE_BUILD_DIR"] = str(course / "build")

    learner.course("practice", 1)
    for name in exercise_of(STAGES[0]).handed_over:
        (learner.practice / STAGES[0].name / name).write_text(starter(STAGES[0], 6)[name])
    learner.edit(BUFFER, "  read_ += size;", "  read_ = read_ + size;  // Mine.")
    learner.edit(BUFFER, "line.pop_back();", "{}  // By the old rule, it stays.")

    stage = course / "stage01_buffer"
    for name in ("include/buffer/buffer.h", "src/buffer.cpp", "tests/buffer_test.cpp"):
        (stage / name).write_text(rename((stage / name).read_text(), {"read_": "begin_"}))
    (stage / "src/bytes").mkdir()
    (stage / "src/buffer.cpp").rename(stage / "src/bytes/queue.cpp")
    (course / "tools/coursetools/learner/changes/next.json").write_text(json.dumps(
        {stage.name: {"renamed": {"read_": "begin_"},
                      "changed_rules": {"Buffer::TakeLine": "Drop the CR."}}}))

    def check():
        return subprocess.run(["bash", course / "course", "check", "1"], text=True,
                              env=learner.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT).stdout

    output = check()
    expected = {n: "changed" if n == 4 else "ok" for n in range(1, 7)}
    assert verdicts(output) == expected, output
    assert "Task 4 has changed, in Buffer::TakeLine. Drop the CR." in output
    moved = learner.practice / stage.name / "src/bytes/queue.cpp"
    assert "begin_ = begin_ + size;  // Mine." in moved.read_text()
    assert "By the old rule" in moved.read_text()

    replace_in(moved, "TaskChanged(/*stage=*/1, /*task=*/4);", "return {};")
    output = check()
    assert verdicts(output)[4] == "wrong" and "Drop the CR." in output
    assert "is kept whole" not in output


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_the_recorded_changes_name_what_existed_and_what_exists(stage):
    released = " ".join(released_folders.as_made(stage.name).values())
    for name in Changes.of(stage).changed_rules:
        assert name.split("::")[-1] in released + " ".join(stage.code().values())
    today = " ".join(text for other in STAGES for text in other.code().values())
    for name in Changes.of(stage).renamed.values():
        assert name.split("::")[-1] in today


def test_a_new_folder_has_only_the_files_with_tasks_and_no_solution(learner):
    learner.course("practice", 6)
    folder, stage = learner.practice / STAGES[5].name, STAGES[5]
    sources = {name for name in files_in(folder) if name.suffix == ".cpp"}
    assert sources == {file for task in stage.tasks() for file in task.files}
    given = json.loads((folder / ".course/record.json").read_text())["given"]
    for found in solutions(stage).values():
        assert found.function.text not in given[str(found.file)]
    assert Path("include/unwritten.h") in files_in(folder)
