"""Splits C++ source into tokens and declarations, however it is formatted.

It is not a compiler: it knows only where a declaration starts and ends, and its name.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from coursetools.project import CourseError

_TOKEN = re.compile(
    r"""//(?:\\\n|[^\n])* | /\*.*?\*/
      | ^[ \t]*\#(?:\\\n|/\*.*?\*/|[^\n])*
      | (?:u8|[uUL])?R"(\w*)\(.*?\)\1"
      | "(?:\\.|[^"\\\n])*"(?:\s*"(?:\\.|[^"\\\n])*")*
      | '(?:\\.|[^'\\\n])+' | \d[\w.']* | \w+ | :: | -> | \S""",
    re.VERBOSE | re.DOTALL | re.MULTILINE)
_DIRECTIVE = re.compile(r'#\s*(\w*)\s*(<.*?>|".*?"|\w*)')
_CLOSING = {"(": ")", "[": "]", "{": "}"}
# These words take brackets, and are not the name of what is being declared.
_NOT_A_NAME = re.compile(r"decltype|alignas|requires|static_assert|__\w+|[A-Z_]{4,}")


class UnbalancedError(CourseError):
    pass


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int


def _directive(text: str) -> tuple[str, str]:
    """("include", "<vector>") for #include <vector>, and two empty words for code."""
    match = text.startswith("#") and _DIRECTIVE.match(text)
    return (match[1], match[2]) if match else ("", "")


def _without_layout(token: str) -> str:
    word, argument = _directive(token)
    if word == "include":
        return f"#include {argument}"
    if word:
        return "#" + " ".join(words_of(token[1:].replace("\\\n", "")))
    # A formatter may split a long string in two.
    return re.sub(r'(?<=[^\\])"\s+"(?=.)', "", token) if token[0] == '"' else token


@cache
def tokens_of(source: str) -> tuple[Token, ...]:
    """Leaves out comments, and what `#if 0` disables."""
    tokens = []
    conditions: list[str] = []  # For each open #if: "off", "on" (its #else), or "other".
    for match in _TOKEN.finditer(source):
        text = match[0].lstrip()
        word, argument = _directive(text)
        if word.startswith("if"):
            conditions.append("off" if (word, argument) == ("if", "0") else "other")
        skip = "off" in conditions or text.startswith(("//", "/*"))
        if conditions and word == "else" and conditions[-1] == "off":
            conditions[-1] = "on"
        elif conditions and word == "endif":
            skip |= conditions.pop() == "on"
        if not skip:
            start = match.end() - len(text)
            tokens.append(Token(_without_layout(text), start, match.end()))
    return tuple(tokens)


@cache
def words_of(source: str) -> tuple[str, ...]:
    """Equal for two texts that differ only in layout and comments."""
    return tuple(token.text for token in tokens_of(source))


def names_in(source: str) -> set[str]:
    """The identifiers that the code uses, in macros too."""
    code = (word for word in words_of(source) if not word.endswith(('"', "'")))
    return set(re.findall(r"[A-Za-z_]\w*", " ".join(code)))


@dataclass(eq=False)
class Declaration:
    """A function, variable, type or directive, outside any function."""

    source: str  # The whole file.
    kind: str  # "function" (with a body), "class", "include" or "other".
    name: str  # Such as Buffer::Append. It is empty for `using namespace std;`.
    start: int
    end: int
    body: int  # Where a function's or a class's { is. For the others, the same as `end`.
    namespaces: tuple[str, ...]  # The unnamed namespace is "".
    parent: "Declaration | None"  # The class that it is written in.
    access: str  # In that class.
    members: list["Declaration"] = field(default_factory=list)
    closing: int = 0  # Where a class's } is.

    @property
    def text(self) -> str:
        return self.source[self.start:self.end]

    @property
    def head(self) -> str:
        return self.source[self.start:self.body]

    @property
    def short_name(self) -> str:
        return self.name.rpartition("::")[2]

    @property
    def comment_start(self) -> int:
        """Where the comment lines directly above it start, or else its own line."""
        start = len(self.source[:self.start].rstrip(" \t"))
        if not self.source[:start].endswith("\n"):
            return start
        lines = self.source[:start].splitlines(keepends=True)
        while lines and re.match(r"\s*(//|/\*.*\*/\s*$)", lines[-1]):
            start -= len(lines.pop())
        return start

    @property
    def with_comments(self) -> str:
        after = re.match(r"[ \t]*//.*", self.source[self.end:])
        return self.source[self.comment_start:self.end] + (after[0] if after else "")

    def has_line(self, line: int) -> bool:
        first = self.source.count("\n", 0, self.start) + 1
        return first <= line <= first + self.text.count("\n")


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = tokens_of(source)
        self.words = [*words_of(source), "", ""]  # So that looking ahead is safe.
        self.partner: dict[int, int] = {}  # From an opening bracket or #if to its end.
        brackets: list[int] = []
        conditions: list[int] = []
        for i, word in enumerate(self.words):
            if word in _CLOSING:
                brackets.append(i)
            elif word in _CLOSING.values():
                if not brackets or _CLOSING[self.words[brackets[-1]]] != word:
                    raise self.unbalanced(i)
                self.partner[brackets.pop()] = i
            elif _directive(word)[0].startswith("if"):
                conditions.append(i)
            elif _directive(word)[0] == "endif" and conditions:
                self.partner[conditions.pop()] = i
        if brackets:
            raise self.unbalanced(brackets[-1])

    def unbalanced(self, i: int) -> UnbalancedError:
        line = self.source.count("\n", 0, self.tokens[i].start) + 1
        return UnbalancedError(f"line {line}: the '{self.words[i]}' has no partner")

    def outer(self, start: int, end: int) -> Iterator[int]:
        """The positions in that range, without what is inside brackets."""
        while start < end:
            yield start
            start = self.partner.get(start, start) + 1

    def scope(self, i: int, end: int, namespaces: tuple[str, ...],
              parent: Declaration | None, access: str) -> Iterator[Declaration]:
        words = self.words
        while i < end:
            if words[i] == ";":
                i += 1
            elif words[i] in ("public", "protected", "private"):
                access, i = words[i], i + 2
            elif words[i] == "namespace" and words[i + 2] != "=" and "{" in words[i:]:
                brace = words.index("{", i)
                inner = (*namespaces, "".join(words[i + 1:brace]))
                yield from self.scope(brace + 1, self.partner[brace], inner, None, "")
                i = self.partner[brace] + 1
            else:
                kind, name, body, last = self.extent(i, end)
                name = name.removeprefix("web::")
                if parent and name:
                    name = f"{parent.name}::{name}"
                stop = self.tokens[last].end
                found = Declaration(
                    self.source, kind, name, self.tokens[i].start, stop,
                    self.tokens[body].start if body else stop, namespaces, parent, access)
                if kind == "class":
                    closing = self.partner[body]
                    default = "private" if "class" in words[i:body] else "public"
                    found.closing = self.tokens[closing].start
                    found.members += self.scope(body + 1, closing, namespaces, found,
                                                default)
                yield found
                i = last + 1

    def extent(self, start: int, end: int) -> tuple[str, str, int, int]:
        """The kind and name of a declaration, the position of its body, and its end."""
        words = self.words
        directive, argument = _directive(words[start])
        if directive == "include":
            return "include", argument, 0, start
        if directive:
            name = argument if directive == "define" else ""
            return "other", name, 0, self.partner.get(start, start)

        name, keyword, after_name = self.name(start, end)
        is_function = words[after_name] == "("
        in_initialisers, kind, body, last = False, "other", 0, end - 1
        for i in self.outer(after_name, end):
            if words[i] == ";":
                last = i
                break
            in_initialisers |= words[i] == ":"
            is_function &= words[i] != "="
            if words[i] != "{" or body:
                continue
            if is_function and (not in_initialisers or words[i - 1] in (")", "}")):
                last = self.partner[i]
                while words[last + 1] == "catch":
                    last = self.partner[self.partner[last + 2] + 1]
                return "function", name, i, last
            if keyword in ("class", "struct", "union") and name:
                kind, body = "class", i
        return kind, name, body, last

    def name(self, start: int, end: int) -> tuple[str, str, int]:
        """A declaration's name, its keyword if it declares a type, and what follows."""
        words, name, keyword, angles = self.words, "", "", 0
        for i in self.outer(start, end):
            word = words[i]
            if word == "operator":
                bracket = words.index("(", i + 2) if "(" in words[i + 2:] else i
                prefix = name if name.endswith("::") else ""
                return prefix + "".join(words[i:bracket]), "", bracket
            angles += (word == "<") - (word == ">")
            if angles or words[i + 1] == "(" and _NOT_A_NAME.fullmatch(word):
                continue
            if word == "(" and _NOT_A_NAME.fullmatch(words[i - 1]):
                continue
            if word in ("(", "{", "=", ";", ":", ",") or (
                    word == "[" and words[i + 1] != "["):
                unnamed = words[start + 1] == "namespace" or name == keyword
                return "" if unnamed else name, "" if word == "(" else keyword, i
            if word in ("class", "struct", "union", "enum"):
                keyword = keyword or word
            if word == "::":
                name += word
            elif (word.isidentifier() or word == "~") and word != "final":
                name = name + word if name.endswith(("::", "~")) else word
        return "", "", end


def _with_members(declarations: list[Declaration]) -> Iterator[Declaration]:
    for declaration in declarations:
        yield declaration
        yield from _with_members(declaration.members)


def declarations(source: str) -> list[Declaration]:
    """In the order of the file. The members of a class follow it."""
    parser = _Parser(source)
    return list(_with_members(list(parser.scope(0, len(parser.tokens), (), None, ""))))


def splice(source: str, edits: list[tuple[int, int, str]]) -> str:
    """Puts each text in place of source[start:end]. The ranges must not overlap."""
    pieces, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [source[done:start], text]
        done = end
    return "".join(pieces) + source[done:]
