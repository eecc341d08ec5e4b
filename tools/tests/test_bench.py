"""The laboratory's own rules. The figures in these tests are made-up inputs."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(REPOSITORY / "tools"))
from coursetools.bench import classic, costs, document, processes, servers  # noqa: E402
from coursetools.bench import install, stages, tables, workloads  # noqa: E402
from coursetools.bench.lab import Lab  # noqa: E402
from coursetools.project import CourseError  # noqa: E402


def measured(server, cpu_us, errors=0):
    return {"title": "A & B", "server": server, "rate": 1000.0, "cpu_us": cpu_us,
            "p99_us": 1500, "errors": errors}


def cells(table, server):
    lines = (list(map(str.strip, row.split("|")[1:-1])) for row in table.split("\n"))
    return next(line for line in lines if server in line)


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "benchmarks.md").write_text(
        f"before\n{document.BEGIN}\nstale\n{document.END}\nafter\n")
    return tmp_path


def store(docs, name, kind, rows):
    (docs / "results" / f"{name}.json").write_text(json.dumps({
        "kind": kind, "rows": rows, "command": "./course bench", "versions": {},
        "machine": {"cpu": "Z80", "cores": 2, "system": "Debian", "kernel": "6.1"}}))


def test_the_best_peer_is_the_cheapest_that_made_no_error_and_never_the_floor():
    table = tables.workloads([measured("loops", 4.0), measured("nginx", 8.0),
                              measured("h2o", 6.0), measured("lighttpd", 2.0, errors=1),
                              measured("floor", 1.0)])
    assert cells(table, "loops")[-1] == "1.50"


def test_a_peer_that_the_system_does_not_have_is_left_out(tmp_path, monkeypatch, capsys):
    for name, script in [("nginx", ""), ("lighttpd", ""), ("apt-get", "exit 100")]:
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(install, "locate", shutil.which)
    monkeypatch.setattr(install, "install", lambda group: None)
    monkeypatch.setattr(install, "UNPACKED", tmp_path / "peers")
    install.fetch_peers()
    assert "cannot download h2o" in capsys.readouterr().err
    lab = Lab(tmp_path, missing=install.missing_peers())
    assert lab.chosen(servers.PEERS) == ["nginx", "nginx-sendfile", "lighttpd"]


def test_rounds_give_the_median_cost_and_all_the_errors():
    row = workloads.summarise([measured("loops", 90, 1), measured("loops", 5),
                               measured("loops", 6, 2)])
    assert (row["cpu_us"], row["errors"]) == (6, 3)


@pytest.mark.parametrize("reply", [
    b"HTTP/1.1 404 Not Found\r\nContent-Length: 4\r\n\r\npage",
    b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nPAGE",
    b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\npage", b""])
def test_a_contender_that_answers_wrongly_is_refused(reply):
    ours, theirs = socket.socketpair()
    with ours, theirs, pytest.raises(CourseError, match="cheat"):
        theirs.sendall(reply)
        theirs.shutdown(socket.SHUT_WR)
        servers.expect_file(servers.Server("cheat", 0, 0), ours, b"GET", b"page")


def test_a_program_and_its_children_end_with_the_block(tmp_path):
    processes.adopt_orphans()
    output = tmp_path / "out"
    with processes.started(["sh", "-c", "sleep 600 & echo $!; wait"], output) as shell:
        assert processes.becomes_true(lambda: "\n" in output.read_text(), 30)
    for pid in (shell.pid, int(output.read_text())):
        assert not Path(f"/proc/{pid}").exists()


def test_recorded_commands_hold_no_path_of_this_machine(tmp_path):
    lab = Lab(tmp_path)
    lab.record("ours", f"/home/ada/build/bin/webserver --root {tmp_path}/root")
    assert lab.commands == {"ours": "webserver --root $WORK/root"}


def test_a_webbench_run_that_lost_children_or_never_ended_has_no_result():
    summary = "Requests: 7 susceed, 2 failed.\n"
    assert classic.read_summary(summary) == {"succeeded": 7, "failed": 2}
    for text in ("", "Some of our childrens died.\n" + summary):
        assert classic.read_summary(text)["succeeded"] is None


def test_system_calls_are_read_with_or_without_an_error_count():
    assert costs.read_strace_summary(
        "% time     seconds  usecs/call     calls    errors syscall\n"
        " 60.00    0.000600           6       100           sendmsg\n"
        " 40.00    0.000400           3       120        20 readv\n"
        "100.00    0.001000           4       220        20 total\n"
    ) == {"sendmsg": 100, "readv": 120}


def test_repetitions_of_a_benchmark_become_one_row_in_nanoseconds():
    runs = [{"name": "Parse/ours/min_time:0.200", "run_type": "iteration", "threads": 1,
             "time_unit": "us", "real_time": time, "cpu_time": time, "reads": 2.0}
            for time in (1.0, 9.0, 2.0)]
    [row] = stages.read_report({"benchmarks": runs})
    assert (row["name"], row["ns"], row["counters"]) == ("Parse/ours", 2000, {"reads": 2})


def test_only_sections_with_a_result_file_are_written(docs):
    store(docs, "workloads", "workloads", [measured("loops", 4.25)])
    document.render(docs)
    page = (docs / "benchmarks.md").read_text()
    assert page.startswith("before\n") and page.endswith("\nafter\n")
    assert page.count("\n## ") == 1 and "stale" not in page
    assert "4.25" in page and "Z80" in page
    assert "A & B" in "".join(
        ElementTree.parse(docs / "results/workloads.svg").getroot().itertext())


def test_soaks_that_were_run_apart_share_one_table(docs):
    for name, succeeded in [("loops-lt", 6000), ("loops-et", None)]:
        store(docs, f"soak-{name}", "soak", [{
            "server": name, "client": "loadgen", "clients": 9, "seconds": 10,
            "wall": 20.0, "succeeded": succeeded, "failed": 0,
            "memory": [[0, 2**20], [9, 2**21]]}])
    document.render(docs)
    page = (docs / "benchmarks.md").read_text()
    assert cells(page, "loops-lt")[-5:] == ["600", "300", "0", "1.00", "2.00"]
    assert "loops-et (no result)" in page


def test_the_published_page_is_what_its_result_files_say(tmp_path):
    page = REPOSITORY / "docs/benchmarks.md"
    shutil.copy(page, tmp_path)
    (tmp_path / "results").mkdir()
    for file in REPOSITORY.glob("docs/results/*.json"):
        shutil.copy(file, tmp_path / "results")
    document.render(tmp_path)
    assert (tmp_path / page.name).read_text() == page.read_text(), "run --render"


@pytest.mark.parametrize("flags, cause", [
    (["--only", "pages"], "choose from page,"), (["--rounds", "0"], "1 or more"),
    (["--webbench", "missing"], "not a program"),
    (["--mine", "--publish"], "cannot go with")])
def test_a_bad_option_is_refused_with_its_cause(flags, cause):
    run = subprocess.run([REPOSITORY / "course", "bench", *flags], text=True,
                         capture_output=True)
    assert run.returncode != 0 and cause in run.stderr and "Traceback" not in run.stderr
