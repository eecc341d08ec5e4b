"""./course bench: reads the options, runs the chosen experiments, keeps the results."""

import argparse
import os
import resource
import shlex
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from coursetools.bench import classic, costs, document, everyday, install, loadgen
from coursetools.bench import processes, results, servers, stages, steps, tables
from coursetools.bench import workloads
from coursetools.bench.lab import Lab, Row, progress
from coursetools.learner.mine import copy_of_my_server
from coursetools.learner.workshop import MINE
from coursetools.project import BUILD, ROOT, CourseError, NewParser, stage_number

EXPERIMENTS: dict[str, Callable[[Lab], list[Row]]] = {
    "idle": costs.idle_memory,
    "syscalls": costs.system_calls,
    "steps": steps.run,
    "agreement": loadgen.agreement,
    "everyday": everyday.run,
    "sweep": classic.sweep,
}
USUAL = [*workloads.WORKLOADS, "idle", "syscalls"]
DOCS = ROOT / "docs"
FULL_ROUNDS = 9
SOAK_SECONDS = 600


def names_from(known: list[str]) -> Callable[[str], list[str]]:
    def read(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                raise argparse.ArgumentTypeError(
                    f"no '{name}'; choose from {', '.join(known)}")
        return text.split(",")
    return read


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def counts(text: str) -> list[int]:
    return [count(part) for part in text.split(",")]


def duration(text: str) -> float:
    if not 0.1 <= float(text) <= 3600:
        raise argparse.ArgumentTypeError("must be from 0.1 to 3600")
    return float(text)


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("bench", help="measure the server beside its peers")
    add = parser.add_argument
    parts = [*workloads.WORKLOADS, *EXPERIMENTS]
    contenders = servers.CONTENDERS + servers.TRIGGERED
    add("stage", nargs="?", type=stage_number, help="run this stage's programs instead")
    add("--only", type=names_from(parts), metavar="A,B", help=", ".join(parts))
    add("--servers", type=names_from(contenders), default=[], metavar="A,B",
        help=", ".join(contenders))
    add("--full", dest="rounds", action="store_const", const=FULL_ROUNDS, default=1,
        help=f"{FULL_ROUNDS} short rounds, and their medians")
    add("--rounds", type=count, default=1, metavar="N", help="any other number of rounds")
    add("--seconds", type=duration, metavar="S", help="the length of each run")
    add("--clients", type=counts, default=[], metavar="N,N",
        help="clients in the sweep, the soak and idle")
    add("--flags", type=shlex.split, default=[], metavar="TEXT",
        help="more flags for our server, as in --flags='--file-io mmap'")
    add("--webbench", type=Path, metavar="PATH",
        help="run the sweep, or the soak, with this WebBench and not with loadgen")
    add("--soak", type=count, nargs="?", const=SOAK_SECONDS, metavar="S",
        help=f"11,000 clients for a long time ({SOAK_SECONDS}), under LT and then ET")
    add("--mine", action="store_true",
        help="measure the server that is built on your own stages")
    add("--no-build", action="store_true", help="install and build nothing")
    add("--publish", action="store_true",
        help="store the results in docs/results, and render")
    add("--render", action="store_true",
        help="only rewrite docs/benchmarks.md and its charts from docs/results")
    parser.set_defaults(run=run)


def measure(lab: Lab,
            options: argparse.Namespace) -> Iterator[tuple[str, str, list[Row]]]:
    """Yields the name of a result file, the kind of its table, and its rows."""
    only = options.only or []
    if options.stage is not None:
        yield f"stage{options.stage:02}", "stage", stages.run(lab, options.stage)
    elif not only and not options.soak:
        only = ["sweep"] if options.webbench else USUAL
    if keys := [key for key in only if key in workloads.WORKLOADS]:
        yield "workloads", "workloads", workloads.run(lab, keys)
    for name, experiment in EXPERIMENTS.items():
        if name in only:
            yield name, name, experiment(lab)
    if options.soak:
        for row in classic.soak(lab, options.soak):  # A file each: they take long.
            yield f"soak-{row['server']}", "soak", [row]


def command_line(options: argparse.Namespace) -> str:
    """What was typed, without what matters only on this machine."""
    words = [word for word in sys.argv[1:] if word not in ("--no-build", "--publish")]
    if options.webbench:
        words = ["PATH" if Path(word) == options.webbench else
                 "--webbench=PATH" if word.startswith("--webbench=") else word
                 for word in words]
    return shlex.join(["./course", *words])


def prepare(options: argparse.Namespace) -> None:
    if options.mine and (options.publish or options.no_build
                         or options.stage is not None):
        raise CourseError("--mine cannot go with --publish, --no-build or a stage")
    if options.webbench and not os.access(options.webbench, os.X_OK):
        raise CourseError(f"--webbench: {options.webbench} is not a program")
    if not options.no_build:
        install.install("bench")
        if options.stage is None or options.only:
            install.fetch_peers()
    processes.adopt_orphans()
    os.umask(0o022)  # Our server sends only files that others may read.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for ending in (signal.SIGTERM, signal.SIGHUP):  # Leave no server running.
        signal.signal(ending, signal.default_int_handler)


def run(options: argparse.Namespace) -> int:
    if options.render:
        document.render(DOCS)
        return 0
    prepare(options)
    folder = BUILD / ("results-mine" if options.mine else "results")
    measured = False
    with tempfile.TemporaryDirectory(prefix="bench-") as work:
        os.chmod(work, 0o755)  # Started by root, a peer serves as nobody.
        lab = Lab(Path(work), options.rounds, options.seconds, options.servers,
                  options.flags, options.clients, options.webbench, not options.no_build,
                  install.missing_peers())
        if options.mine:
            lab.server = copy_of_my_server(Path(work))
        if lab.missing and not lab.servers and options.stage is None:
            progress(f"measuring without {', '.join(lab.missing)}: not on this system")
        for name, kind, rows in measure(lab, options):
            if not rows:
                continue
            measured = True
            result = results.make(kind, rows, command_line(options), lab.commands,
                                  MINE.folder if options.mine else BUILD)
            lab.commands = {}
            print(f"\n{tables.TABLES[kind](rows)}\n", flush=True)
            results.save(result, folder / f"{name}.json")
            if options.publish:
                results.save(result, DOCS / "results" / f"{name}.json")
                document.render(DOCS)
    if not measured:
        raise CourseError("these options leave nothing to measure")
    print(f"The results are in {folder}.")
    return 0
