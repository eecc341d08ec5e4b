"""./course new and ./course grade, as a reader types them."""

import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from coursetools.bench.processes import becomes_true
from coursetools.bench.servers import free_port
from coursetools.grade import proc, score
from coursetools.grade.client import Connection
from coursetools.grade.command import prepared
from coursetools.grade.levels import CHECKS, LEVELS
from coursetools.grade.subject import Command

SERVER = [sys.executable, "-B", Path(__file__).with_name("faulty_server.py")]
GOOD = [*SERVER, "{port}", "{root}", "60"]
FIRST = len(LEVELS[0].checks)
CRASHING_SERVER = r"""
#include <arpa/inet.h>
#include <csignal>
#include <cstdio>
#include <cstdlib>
int main(int, char** argv) {
  sockaddr_in address{AF_INET, htons(atoi(argv[2])), {htonl(INADDR_LOOPBACK)}, {}};
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address)) return 1;
  listen(listener, 5);
  accept(listener, nullptr, nullptr);
  printf("a line that is never flushed\n");
  raise(SIGSEGV);
}
"""


def last_line(output):
    return output.splitlines()[-1]


def running(marker):
    return [pid for pid in proc.entries("/proc")
            if pid.isdigit() and marker in proc.read(f"/proc/{pid}/cmdline")]


def test_new_project_builds_and_its_failures_teach(learner, tmp_path):
    learner.course("new", "my server")
    project = tmp_path / "my server"
    assert (project / ".git").is_dir()
    contract = (project / "CONTRACT.md").read_text()
    assert all(check.rule in contract for check in CHECKS.values())

    output = learner.course("grade", "my server", status=1)
    assert "This server is not written yet" in output
    assert last_line(output).startswith("0 of 1 checks pass")

    (project / "src/main.cpp").write_text(CRASHING_SERVER)
    output = learner.course("grade", "my server", "--check", "status-line", status=1)
    assert "SIGSEGV" in output and "a line that is never flushed" in output

    (project / "src/main.cpp").write_text("not C++")
    output = learner.course("grade", "my server", status=1)
    assert "the build failed" in output
    assert last_line(output).startswith("0 of 0 checks pass")


def test_new_changes_no_folder_that_holds_something(learner, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("mine")
    learner.course("new", "mine", status=2)
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["mine"]


def test_grading_stops_after_the_first_level_that_fails(learner, tmp_path):
    output = learner.course("grade", "--json", "result.json", "--",
                            "env", "FAULT=one-host", *GOOD, status=1)
    tried = FIRST + len(LEVELS[1].checks)
    assert last_line(output).startswith(f"{tried - 1} of {tried} checks pass")
    for part in ["Sent:", "HTTP/1.1\\r\\n", "status 400", "status 200", "Likely:",
                 "2-framing.md#one-host", "06b-framing.md"]:
        assert part in output
    levels = json.loads((tmp_path / "result.json").read_text())["levels"]
    assert [level["status"] for level in levels] == ["pass", "fail"] + ["not tried"] * 7

    [failed] = [check for check in levels[1]["checks"] if check["status"] == "fail"]
    again = subprocess.run(["bash", "-c", failed["repeat"]], cwd=tmp_path, text=True,
                           capture_output=True)
    assert (again.returncode, last_line(again.stdout)) == (1, "0 of 1 checks pass")


@pytest.mark.parametrize("level, placeholder", [(6, "{timeout}"), (9, "{db_socket}")])
def test_level_that_lacks_its_placeholder_is_not_tried(learner, level, placeholder):
    output = learner.course("grade", "--level", level, "--", *GOOD)
    assert f"not tried, since the command has no {placeholder}" in output
    assert last_line(output).startswith("0 of 0 checks pass")


def test_json_with_no_file_is_alone_on_standard_output(learner):
    done = subprocess.run(["bash", Path(__file__).parents[3] / "course", "grade",
                           "--level=1", "--json", "--", *GOOD], capture_output=True)
    assert json.loads(done.stdout)["passed"] == FIRST


def test_fixed_root_is_left_as_it_was(learner, tmp_path):
    root, port = tmp_path / "a site", free_port()
    root.mkdir()
    (root / "index.html").write_text("mine")
    learner.course("grade", "--level", 3, "--port", port, "--root", root, "--",
                   *SERVER, port, root, 60)
    assert [file.read_text() for file in root.iterdir()] == ["mine"]


@pytest.mark.parametrize("words", [
    [], ["--"], ["missing"], ["."], [".", "--", "true"], ["--", "true"],
    ["--", "no-such-program", "{port}"], ["--level", 10, "--", *GOOD],
    ["--level", 1, "--all", "--", *GOOD], ["--check", "pipelinig", "--", *GOOD],
    ["--port", 70000, "--", "true"], ["--root", "missing", "--", *GOOD],
    ["--json", "missing/result.json", "--", *GOOD],
], ids=lambda words: " ".join(map(str, words[:3])))
def test_misuse_exits_with_2(learner, words):
    assert "Traceback" not in learner.course("grade", *words, status=2)


def test_grader_never_talks_to_a_program_that_it_did_not_start(learner):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert "in use" in learner.course("grade", "--port", port, "--", "true", status=2)
        with prepared(Command(("sleep", "60"), (), port=port)) as subject:
            with pytest.raises(Exception, match="another program has that port"):
                subject.start()
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


@pytest.mark.parametrize("how", [None, signal.SIGTERM, signal.SIGKILL])
def test_no_descendant_outlives_the_grader(learner, tmp_path, how):
    learner.environment["TMPDIR"] = str(tmp_path / "temporary")
    (tmp_path / "temporary").mkdir()
    daemon = tmp_path / "daemon"
    daemon.write_text("trap '' TERM INT HUP; touch started; while sleep 1; do :; done")
    script = 'setsid --fork sh "$0"; until [ -e started ]; do sleep 0.01; done; exec "$@"'
    options = ["--all"] if how else ["--check", "text-file"]
    grader = learner.start("grade", *options, "--", "sh", "-c", script, daemon, *GOOD)
    assert becomes_true((tmp_path / "started").exists, 60)
    if how:
        grader.send_signal(how)
    grader.communicate()
    if how == signal.SIGKILL:
        assert becomes_true(lambda: not running(str(daemon)), 30)
    else:
        assert running(str(daemon)) == []
        assert list((tmp_path / "temporary").iterdir()) == []


@pytest.mark.parametrize("reply", [
    b"HTTP/1.1 200 OK\r\ncontent-length:  5 \r\n\r\nhello",
    b"HTTP/1.0 200 \r\n\r\nhello",
    b"HTTP/1.1 200 Fine\r\nTransfer-Encoding: Chunked\r\n\r\n"
    b"2;a=b\r\nhe\r\n03\r\nllo\r\n0\r\nTrailer: x\r\n\r\n",
])
def test_client_reads_every_framing_that_http_allows(reply):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with Connection(socket.create_connection(listener.getsockname())) as connection:
            with listener.accept()[0] as server:
                server.sendall(reply)
            assert connection.read_reply().body == b"hello"
            assert connection.read_until_closed() == b""


def test_score_card_measures_three_servers(programs, monkeypatch, capsys):
    monkeypatch.setattr("coursetools.bench.lab.BUILD", programs.parent)
    monkeypatch.setattr(score, "ROUNDS", 1)
    # The shell stays, so the server is a child process, and must be counted too.
    words = ("sh", "-c", '"$@"; true', "sh", *map(str, GOOD))
    with prepared(Command(words, ())) as subject:
        card = score.measure(subject)
    assert [row["server"] for row in card["servers"]] == [
        "yours", "the course's server", "nginx"]
    for row in card["servers"]:
        assert row["cpu_us"] > 0 and row["idle_bytes"] > 0 and row["errors"] == 0
    score.show(card)
    assert "Method:" in capsys.readouterr().out
