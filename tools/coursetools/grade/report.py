"""Shows results to the reader, and as JSON."""

import os
import shlex
import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

from coursetools.grade.check import Level
from coursetools.grade.runner import Result
from coursetools.grade.subject import Command
from coursetools.project import ROOT
from coursetools.stages import shown

WIDTH = 90
INDENT = " " * 8
LABEL_WIDTH = 11
MAX_LINES = 12


def course_command() -> str:
    """How to type `course` in the current folder."""
    path = ROOT / "course"
    return "./course" if Path.cwd() == ROOT else min(
        str(path), os.path.join(".", os.path.relpath(path)), key=len)


def as_lines(data: bytes) -> list[str]:
    """Bytes as in a C string, so that each of them can be seen."""
    lines = [line.decode("latin-1").encode("unicode_escape").decode()
             for line in data.splitlines(keepends=True)]
    lines = [line if len(line) <= 76 else line[:73] + "..." for line in lines]
    return lines[:MAX_LINES] + ["..."] * (len(lines) > MAX_LINES)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text.expandtabs())


def sent_lines(result: Result) -> list[str]:
    return [line for item in result.sent
            for line in (as_lines(item) if isinstance(item, bytes) else [f"({item})"])]


def received_lines(result: Result) -> list[str]:
    """The bytes of a file are random, so only the head of its reply is worth showing."""
    head, gap, _ = result.received.partition(b"\r\n\r\n")
    return as_lines(head + gap if head[8:11] == b" 20" else result.received)


def repeat_command(result: Result, command: Command) -> str:
    return shlex.join([course_command(), "grade", "--check", result.check.name,
                       *command.typed])


def places(result: Result, level: Level) -> list[str]:
    return [f"{shown(ROOT / level.path)}#{result.check.name}",
            shown(ROOT / f"docs/{result.check.chapter}.md")]


def show(result: Result, level: Level, command: Command, with_output: bool) -> None:
    if result.status == "not tried":
        print(f"  not tried  {result.check.name}: {result.reason}", flush=True)
        return
    print(f"  {'ok  ' if result.status == 'pass' else 'FAIL'}  {result.check.name}",
          flush=True)
    if result.status == "pass":
        return

    def prose(text: str) -> list[str]:
        return textwrap.wrap(printable(text), WIDTH - len(INDENT) - LABEL_WIDTH,
                             break_long_words=False, break_on_hyphens=False)

    rule, crashed = result.check.rule, bool(result.ending)
    parts = {
        "Rule": prose(rule) if result.expected != rule else [],
        "Started": [shlex.join(result.command)] if crashed or not result.sent else [],
        "Sent": sent_lines(result) or ["nothing"],
        "Expected": prose(result.expected),
        "Came": prose(result.came) + ["| " + line for line in received_lines(result)],
        "Program": prose(result.ending),
        "Its output": ["| " + printable(line) for line in result.output]
        if crashed or with_output or not result.sent else [],
        "Likely": prose(result.cause),
        "Repeat": [repeat_command(result, command)],
        "Read": places(result, level),
    }
    for label, lines in parts.items():
        for number, line in enumerate(lines):
            print(f"{INDENT}{'' if number else label + ':':<{LABEL_WIDTH}} {line}")
    print(flush=True)


def last_line(results: list[Result]) -> str:
    count = Counter(result.status for result in results)
    line = f"{count['pass']} of {count['pass'] + count['fail']} checks pass"
    return line + f"; {count['not tried']} not tried" * bool(count["not tried"])


def level_status(results: list[Result]) -> str:
    """A level passes only if every one of its checks was tried."""
    statuses = {result.status for result in results}
    return next(status for status in ("fail", "not tried", "pass") if status in statuses)


def as_json(levels: list[tuple[Level, list[Result]]], command: Command) -> dict[str, Any]:
    def describe(result: Result, level: Level) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": result.check.name, "rule": result.check.rule,
                                 "status": result.status}
        if result.status == "not tried":
            entry["reason"] = result.reason
        if result.status == "fail":
            entry |= {"sent": sent_lines(result), "expected": result.expected,
                      "came": result.came, "received": received_lines(result),
                      "ending": result.ending, "output": result.output,
                      "cause": result.cause, "repeat": repeat_command(result, command),
                      "read": places(result, level)}
        return entry

    count = Counter(result.status for _, results in levels for result in results)
    return {"command": command.words, "passed": count["pass"], "failed": count["fail"],
            "not_tried": count["not tried"],
            "levels": [{"level": level.number, "title": level.title,
                        "status": level_status(results),
                        "checks": [describe(result, level) for result in results]}
                       for level, results in levels]}
