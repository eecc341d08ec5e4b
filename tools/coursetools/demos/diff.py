"""./course diff A B: what B adds to A, and what that buys."""

import argparse
import difflib
from pathlib import Path

from coursetools.demos import public_api
from coursetools.demos.probes import PROBES, run_probe
from coursetools.project import ROOT, CourseError, NewParser, build_demo, stage_number
from coursetools.stages import STAGES, Stage


def demo_source(number: int) -> Path:
    if number == 0:
        return STAGES[0].folder / "chapter0.cpp"
    return STAGES[number - 1].folder / "demo.cpp"


def show_files(stage: Stage) -> None:
    print(f"== What {stage.name} adds\n")
    for name, text in stage.code().items():
        if "support" in name.parts:  # The chapter does not teach it.
            continue
        print(f"{name} ({len(text.splitlines())} lines)")
        for line in public_api.summary(text) if name.parts[0] == "include" else []:
            print(f"    {line}")
    print()


def show_demos(old: Path, new: Path) -> None:
    print("== How the demo changes\n")
    lines = [path.read_text().splitlines(keepends=True) for path in (old, new)]
    names = [str(path.relative_to(ROOT)) for path in (old, new)]
    print("".join(difflib.unified_diff(lines[0], lines[1], names[0], names[1])))


def show_probe(old: int, new: int) -> bool:
    """Returns whether the trouble is gone on the newer stage."""
    programs = {number: build_demo(number) for number in (old, new)}
    print(f"== The probe: {PROBES[new].__doc__}\n", flush=True)
    for number, program in programs.items():
        finding = run_probe(new, program)
        verdict = "TROUBLE" if finding.trouble else "fine"
        print(f"stage {number:02}  {verdict:<7}  {finding.seen}", flush=True)
    return not finding.trouble


def run(arguments: argparse.Namespace) -> int:
    old, new = arguments.a, arguments.b
    if new is None:
        old, new = old - 1, old
    if not 0 <= old < new:
        raise CourseError("name an earlier stage and a later one, or one from 1 to 8")
    if not arguments.probe:
        for stage in STAGES[old:new]:
            show_files(stage)
        show_demos(demo_source(old), demo_source(new))
    return 0 if show_probe(old, new) else 1


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("diff", help="show what a stage adds, and what that buys")
    parser.add_argument("a", metavar="A", type=stage_number,
                        help="the earlier stage; alone, the later one")
    parser.add_argument("b", metavar="B", type=stage_number, nargs="?")
    parser.add_argument("--probe", action="store_true", help="only run the probe")
    parser.set_defaults(run=run)
