"""The server as users meet it: default settings, the access log, and the database."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection, HTTPResponse
from typing import BinaryIO

from coursetools.bench import loadgen, processes, servers, site, stages, workloads, wrk
from coursetools.bench.lab import Lab, Row, progress
from coursetools.bench.processes import Command
from coursetools.bench.servers import Server
from coursetools.project import CourseError

FORM = "username=ada&password=correct+horse"
UPLOAD_BYTES = 2**30
HUGE_ROOT_FILES = 100_000
HUGE_ROOT_FILE_BYTES = 2000
MIB = 2**20


def ask(server: Server, method: str, path: str, body: str | BinaryIO,
        headers: dict[str, str], status: int) -> HTTPResponse:
    client = HTTPConnection(servers.HOST, server.port, timeout=120, blocksize=MIB)
    with closing(client):
        client.request(method, path, body, headers)
        reply = client.getresponse()
    if reply.status != status:
        raise CourseError(f"{method} {path} gave {reply.status} and not {status}")
    return reply


def register(server: Server) -> str:
    """Returns the cookie of the new login."""
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = ask(server, "POST", "/register", FORM, form, 303)
    return reply.getheader("Set-Cookie", "").partition(";")[0]


def logins(server: Server) -> Command:
    return ["-k", "-c", 8, "--body", FORM, "--status", 303, server.url("/login")]


def simple_cases(lab: Lab, server: Server, cookie: str, seconds: float) -> Iterator[Row]:
    cases: dict[str, Command] = {
        "3 KB page": [server.url(site.PAGE)],
        "404": ["--status", 404, server.url("/missing")],
        "64 KB range of a 10 MB file": ["-H", "Range: bytes=1000000-1065535",
                                        "--status", 206, server.url(site.LARGE)],
        "Logged-in page": ["-H", f"Cookie: {cookie}", server.url("/welcome")],
    }
    for title, arguments in cases.items():
        yield {"title": title} | loadgen.run(lab, title, seconds,
                                             ["-k", "-c", 64, *arguments])
    label = "loadgen: Logged-in page"
    lab.record(label, lab.commands[label].replace(cookie, "$COOKIE"))


def login_rate(lab: Lab, server: Server, seconds: float) -> Row:
    once = replace(lab, rounds=1)
    turns = [(stages.run_program(once, "stage08_argon2id")[0]["items_per_second"],
              loadgen.run(lab, "Logins", 2 * seconds, logins(server)))
             for _ in range(lab.rounds)]  # In turns, since the machine's speed drifts.
    turns.sort(key=lambda turn: float(turn[1]["rate"] / turn[0]))
    alone, row = turns[len(turns) // 2]
    return row | {"title": "Logins", "argon2id_alone": alone,
                  "errors": sum(each["errors"] for _, each in turns),
                  "note": f"{row['rate'] / alone:.2f} of Argon2id alone, {alone:.0f}/s"}


def under_pressure(lab: Lab, server: Server, seconds: float) -> Iterator[Row]:
    page: Command = ["-k", "-c", 4, server.url(site.PAGE)]
    large: Command = ["-k", "-c", 4, server.url(site.LARGE)]
    yield {"title": "3 KB page, 4 clients"} | loadgen.run(lab, "page", seconds / 2, page)
    with (loadgen.running(lab, "Logins beside", seconds + 1, logins(server)) as login,
          loadgen.running(lab, "Downloads beside", seconds + 1, large) as download):
        time.sleep(0.5)  # Both are at full speed for all of the page's run.
        row = loadgen.run(lab, "page beside", seconds, page)
    yield row | {"title": "The same, beside logins and downloads",
                 "errors": row["errors"] + login["errors"] + download["errors"],
                 "note": f"{login['rate']:.0f} logins/s, and "
                         f"{download['rate']:.0f} downloads/s of 10 MB"}


def upload(lab: Lab, server: Server, cookie: str) -> Row:
    with (lab.work / "upload").open("w+b") as file:
        file.truncate(UPLOAD_BYTES)
        headers = {"Cookie": cookie, "Content-Length": str(UPLOAD_BYTES)}
        start = time.monotonic()
        ask(server, "PUT", "/files/large.bin", file, headers, 201)
        seconds = time.monotonic() - start
    memory = processes.resident_bytes(server.pid)
    ask(server, "DELETE", "/files/large.bin", "", {"Cookie": cookie}, 204)
    return {"title": "1 GiB upload", "seconds": seconds, "memory": memory, "errors": 0,
            "note": f"{seconds:.1f} s, {UPLOAD_BYTES / MIB / seconds:,.0f} MiB/s"}


def make_huge_root(lab: Lab) -> tuple[str, ...]:
    root = site.make_site(lab.work)
    for folder in range(100):
        (root / f"huge/{folder}").mkdir(parents=True)
    paths = tuple(f"/huge/{n % 100}/{n}.html" for n in range(HUGE_ROOT_FILES))
    for path in paths:
        with (root / path[1:]).open("wb") as file:
            file.truncate(HUGE_ROOT_FILE_BYTES)  # Sparse: quick to make and to delete.
    return paths


def huge_root(lab: Lab, server: Server, paths: tuple[str, ...], seconds: float) -> Row:
    load = wrk.Workload("100,000 files of 2 KB, in turn", paths, connections=64)
    before = processes.resident_bytes(server.pid)
    row = wrk.measure(lab, server, load, 2.5 * seconds)
    after = processes.resident_bytes(server.pid)
    return row | {"title": load.title, "memory_before": before, "memory": after,
                  "note": f"memory {before / MIB:.0f} MiB before, and {after / MIB:.0f} "
                          f"after {row['requests']:,} requests"}


def cases(lab: Lab) -> Iterator[Row]:
    seconds = lab.seconds or 2
    port = servers.free_port()
    command: Command = [lab.program("webserver"), "--port", port, "--root",
                        site.make_site(lab.work), "--data-dir", lab.work / "everyday",
                        *lab.flags]
    lab.record("webserver", " ".join(processes.words(command)))
    paths = make_huge_root(lab)  # Now, so that they are old enough when their turn comes.
    with servers.listening(lab, "webserver", command, port) as server:
        workloads.check(lab, server, workloads.WORKLOADS["page"])
        cookie = register(server)
        yield from simple_cases(lab, server, cookie, seconds)
        yield huge_root(lab, server, paths, seconds)
        yield login_rate(lab, server, seconds)
        yield from under_pressure(lab, server, seconds)
        yield upload(lab, server, cookie)


def run(lab: Lab) -> list[Row]:
    for name in ("loadgen", "stage08_argon2id"):
        lab.program(name)
    rows = []
    for row in cases(lab):
        progress(f"everyday: {row['title']}")
        rows.append(row)
    return rows
