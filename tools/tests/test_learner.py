"""What a learner sees when their own code is wrong, and when it is right."""

import os
import re
import shlex
import subprocess

import pytest
from coursetools.learner.folders import hand_over
from coursetools.learner.practice import exercise_of, starter
from coursetools.stages import STAGES, files_in

BUFFER = "stage01_buffer/src/buffer.cpp"
TASK_3 = "Unwritten(/*stage=*/1, /*task=*/3);"


@pytest.fixture
def at_task_3(learner):
    learner.course("practice", 1)
    for name, text in starter(STAGES[0], solved=2).items():
        if name in exercise_of(STAGES[0]).handed_over:
            (learner.practice / STAGES[0].name / name).write_text(text)
    return learner


def test_progress_is_counted_and_the_code_left_alone(at_task_3):
    before = files_in(at_task_3.practice)
    assert "Next is task 3:" in at_task_3.course("check", 1, status=1)
    overview = at_task_3.course()
    assert re.search(r"stage01_buffer .* 2 of 6", overview)
    assert "Next: ./course check 1" in overview
    assert files_in(at_task_3.practice) == before


@pytest.mark.parametrize("body, report", [
    ("", "wrong result"),
    ("*static_cast<volatile char*>(nullptr) = 0;", "crash: Segmentation fault"),
    ("exit(0);", "exit with status 0"),
    ("static std::mutex m; m.lock(); m.lock();", "deadlock"),
    ("for (volatile int i = 0; i == 0;) {}", "endless loop"),
    ('while (true) puts("here");', "endless loop"),
])
def test_a_mistake_is_named_with_its_test_and_where_to_read(at_task_3, body, report):
    at_task_3.edit(BUFFER, "#include <cassert>", "#include <cassert>\n#include <mutex>")
    at_task_3.edit(BUFFER, TASK_3, body)
    output = at_task_3.course("check", 1, status=1)
    assert re.search(rf"(?m)^BufferConsume\.\w+: {report}", output), output
    assert "Task 2  ok" in output and "Read: " in output


def test_tasks_after_a_stuck_one_are_not_waited_for(at_task_3):
    at_task_3.edit(BUFFER, "#include <cassert>", "#include <cassert>\n#include <thread>")
    at_task_3.edit(BUFFER, TASK_3, 'while (true) puts("here");')
    at_task_3.edit(BUFFER, TASK_3.replace("3", "4"),
                   "while (true) std::this_thread::sleep_for(std::chrono::hours(1));")
    output = at_task_3.course("check", 1, status=1)
    assert "Task 3  endless loop" in output and "Task 4  not run" in output, output


def test_a_compile_error_names_the_learners_own_file_and_line(at_task_3):
    at_task_3.edit(BUFFER, TASK_3, "oops;")
    file = at_task_3.practice / BUFFER
    line = file.read_text().splitlines().index("  oops;") + 1
    assert f"{file}:{line}:" in at_task_3.course("check", 1, status=1)


def test_a_deleted_file_is_not_replaced_by_the_solution(at_task_3):
    (at_task_3.practice / BUFFER).unlink()
    assert "does not build" in at_task_3.course("check", 1, status=1)


def test_debug_finds_a_bad_write_and_prints_a_gdb_command_that_works(at_task_3):
    at_task_3.edit(BUFFER, TASK_3, "data_[capacity_] = 0;")
    output = at_task_3.course("check", 1, "--debug", status=1)
    assert "crash: heap-buffer-overflow" in output and f"practice/{BUFFER}:" in output
    gdb, *words = shlex.split(re.search(r"Debug: (gdb .*)", output)[1])
    session = subprocess.run([gdb, "-batch", *words], cwd=at_task_3.home, text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert re.search(rf"Buffer::Consume.* {at_task_3.practice / BUFFER}:", session.stdout)


def test_a_mended_hunt_passes_and_is_never_planted_again(learner):
    learner.course("bug", "sudden-death")
    learner.edit("bugs/sudden-death/src/socket.cpp",
                 "size(), 0)", "size(), MSG_NOSIGNAL)")
    assert "exists already" in learner.course("bug", "sudden-death")
    assert "Mended." in learner.course("bug", "sudden-death", "--check")
    assert re.search(r"sudden-death .*\(mended\)", learner.course("bug"))


def test_run_mine_serves_with_the_learners_code(learner):
    http = STAGES[5]
    hand_over(learner.practice / http.name, http.code())
    learner.edit(f"{http.name}/src/message/request_parser.cpp",
                 "  request_.path = DecodePath(path);",
                 '  request_.path = DecodePath(path == "/mine" ? "/" : path);')
    with learner.serving("--no-db") as (url, said):
        assert learner.get(f"{url}/mine") == learner.get(url)
    assert re.search(r"stage06_http +yours", said)
    assert said.count("the course's") == 7


def test_run_mine_warns_of_unwritten_tasks(at_task_3):
    output = at_task_3.course("run", "--mine", "--version")
    assert "unwritten task: 3, 4, 5, 6" in output


@pytest.mark.skipif(not os.environ.get("COURSE_BUILD_ALL"),
                    reason="takes minutes; set COURSE_BUILD_ALL=1")
def test_run_mine_with_debug_reports_a_bad_write_in_the_learners_file(at_task_3):
    at_task_3.edit(BUFFER, "namespace web {", "namespace web {\n"
                   "int bad = [] { char* volatile p = new char[1]; return p[1] = 0; }();")
    output = at_task_3.course("run", "--mine", "--debug", "--version", status=1)
    assert "gdb --args" in output and "heap-buffer-overflow" in output
    assert f"practice/{BUFFER}:" in output
