"""The score card: the graded program beside the course's server and nginx."""

import os
import platform
import resource
import textwrap
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import median
from typing import Any

from coursetools.bench import costs, install, processes, servers, site, wrk
from coursetools.bench.lab import CLIENT_CORE, SERVER_CORE, Lab, Row
from coursetools.grade.program import Program
from coursetools.grade.subject import Subject
from coursetools.project import build_program

ROUNDS = 5
SECONDS = 0.5
CONNECTIONS = 128
IDLE_CONNECTIONS = 3000
PEERS = {"loops": "the course's server", "nginx": "nginx"}


@dataclass(frozen=True)
class GradedServer(servers.Server):
    program: Program

    def pids(self) -> list[int]:
        return self.program.pids()


def prepare() -> None:
    install.install("peers")
    for package in ("nginx", "nginx-core"):  # Older releases use the second name.
        if not processes.locate("nginx"):
            install.unpack(package, processes.UNPACKED)
    build_program("webserver")


def measure(subject: Subject) -> dict[str, Any]:
    lab = Lab(subject.work / "score", may_build=False)
    page = (site.make_site(lab.work) / site.PAGE[1:]).read_bytes()
    url = subject.site.add(page, "{}.html").url
    idle = min(IDLE_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] - 200)
    with ExitStack() as stack:
        stack.callback(subject.stop)
        subject.start(under=("taskset", "-c", str(SERVER_CORE)))
        assert subject.program
        yours = GradedServer("yours", subject.program.pid, subject.port, subject.program)
        paths: dict[servers.Server, str] = {yours: url}
        for name in PEERS:
            paths[stack.enter_context(servers.serving(lab, name))] = site.PAGE
        # Memory comes first, before the load has left free blocks in each heap.
        memory = {server: costs.idle_cost(server, path, page, idle)
                  for server, path in paths.items()}
        runs: dict[servers.Server, list[Row]] = {server: [] for server in paths}
        for _ in range(ROUNDS):  # In turns, so that noise falls on all.
            for server, path in paths.items():
                load = wrk.Workload("score", (path,), CONNECTIONS)
                runs[server].append(wrk.measure(lab, server, load, SECONDS))
    method = (
        f"Each server is pinned to one core, and wrk to "
        f"{'another' if CLIENT_CORE != SERVER_CORE else 'the same core'}. wrk asks for a "
        f"3 KB file on {CONNECTIONS} keep-alive connections over loopback. CPU is user "
        f"and kernel time of all threads and processes: the median of {ROUNDS} rounds of "
        f"{SECONDS} s, taken in turns. Memory is the growth in resident memory with "
        f"{idle:,} connections that have each fetched the file; the kernel's is not "
        f"counted. The other two write no log. Linux {platform.release()}, "
        f"{platform.machine()}, {os.cpu_count()} cores.")
    return {"method": method, "servers": [
        {"server": PEERS.get(server.name, server.name),
         "cpu_us": median(run["cpu_us"] for run in rows),
         "cpu_us_rounds": [run["cpu_us"] for run in rows],
         "errors": sum(run["errors"] for run in rows),
         "idle_bytes": memory[server]["bytes_each"]} for server, rows in runs.items()]}


def show(card: dict[str, Any]) -> None:
    print(f"  {'':<20}{'CPU per request':>16}{'(range)':>18}"
          f"{'Memory per idle connection':>29}")
    for row in card["servers"]:
        spread = f"({min(row['cpu_us_rounds']):.1f} to {max(row['cpu_us_rounds']):.1f})"
        errors = f"  {row['errors']} requests failed" * bool(row["errors"])
        print(f"  {row['server']:<20}{row['cpu_us']:>13.1f} µs{spread:>18}"
              f"{row['idle_bytes']:>23,.0f} bytes{errors}")
    print("\n" + textwrap.fill("Method: " + card["method"], 88, initial_indent="  ",
                               subsequent_indent="  "))
