"""Sums up a header. It relies on the course's formatting, and is no C++ parser."""

import re
import textwrap

NOT_CODE = re.compile(r"""//.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""")
CLASS = re.compile(r"^(class|struct) (\w+)[^;\n]*\{$(.*?)^\};", re.M | re.S)
FIELD = re.compile(r"^  (?!using |friend )\S[^=(\n]* (\w+)(?: = .*|\{.*)?;", re.M)
ENUM = re.compile(r"^enum class (\w+)", re.M)
MACRO = re.compile(r"^#define (\w+)\(", re.M)


def _functions(code: str, indent: str) -> list[str]:
    """A function's name follows its type, on a line with just this indent."""
    declaration = rf"^{indent}(?!using |#)\S[^=(\n]*? [*&]*(?!k[A-Z])(\w+)\("
    return [f"{name}()" for name in re.findall(declaration, code, re.M)]


def _public_members(kind: str, name: str, body: str) -> list[str]:
    first = "public" if kind == "struct" else "private"
    parts = [first, *re.split(r"^ (public|protected|private):", body, flags=re.M)]
    public = "".join(code for at, code in zip(parts[::2], parts[1::2]) if at == "public")
    members = FIELD.findall(public) + _functions(public, "  ")
    return [member for member in dict.fromkeys(members) if member != f"{name}()"]


def summary(header: str) -> list[str]:
    """A line for each class, with its public members, and one for all the rest."""
    code = re.sub(r"std::function<.*?\)>", "Function", NOT_CODE.sub("", header))
    lines = []
    for kind, name, body in CLASS.findall(code):
        members = ", ".join(_public_members(kind, name, body))
        lines.append(f"{kind} {name}: {members}" if members else f"{kind} {name}")
    rest = [f"enum {name}" for name in ENUM.findall(code)] + MACRO.findall(code)
    rest += _functions(CLASS.sub("", code), "")
    lines.append(", ".join(dict.fromkeys(rest)))
    return [part for line in lines
            for part in textwrap.wrap(line, 84, subsequent_indent="    ")]
