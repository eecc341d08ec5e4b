"""Edits of C++ text that work on tokens, so that layout and comments do not matter."""

import re
from difflib import SequenceMatcher

from coursetools.learner.cpp import Declaration, Token, splice, tokens_of, words_of


def rename(source: str, names: dict[str, str]) -> str:
    """Replaces whole names, which may be qualified. Strings and std:: names stay."""
    tokens, words = tokens_of(source), words_of(source)
    patterns = sorted(((words_of(old), new) for old, new in names.items()
                       if words_of(old)[0] in source),
                      key=lambda pattern: -len(pattern[0]))
    edits, i = [], 0
    while patterns and i < len(tokens):
        length = 1
        if words[i].startswith("#define"):
            start, end = tokens[i].start + 1, tokens[i].end  # After the #.
            edits.append((start, end, rename(source[start:end], names)))
        elif words[max(i - 2, 0):i] != ("std", "::"):
            for old, new in patterns:
                if words[i] == old[0] and words[i:i + len(old)] == old:
                    length = len(old)
                    edits.append((tokens[i].start, tokens[i + length - 1].end, new))
                    break
        i += length
    return splice(source, edits)


def same_but_for_layout(one: str, other: str) -> bool:
    """Comments count here, but not where their lines end."""
    return re.sub(r"\s|//", "", one) == re.sub(r"\s|//", "", other)


def _end_of(tokens: tuple[Token, ...], count: int) -> int:
    return tokens[count - 1].end if count else 0


def merge_edits(old: str, learners: str, new: str) -> str | None:
    """Makes in `new` the edits that the learner made in `old`.

    Returns None if the course has edited the same place in another way.
    """
    if words_of(new) in (words_of(old), words_of(learners)):
        return learners
    unchanged = SequenceMatcher(None, words_of(old), words_of(new), autojunk=False)
    theirs = SequenceMatcher(None, words_of(old), words_of(learners), autojunk=False)
    source, target, edits = tokens_of(learners), tokens_of(new), []
    for action, start, end, source_start, source_end in theirs.get_opcodes():
        if action == "equal":
            continue
        # The tokens on both sides of the edit must be unchanged too.
        first, last = max(start - 1, 0), min(end + 1, len(words_of(old)))
        shifts = [block.b - block.a for block in unchanged.get_matching_blocks()
                  if block.a <= first and last <= block.a + block.size]
        if not shifts:
            return None
        text = learners[_end_of(source, source_start):_end_of(source, source_end)]
        if start == 0:
            text += " "  # Each token brings the space before it, and the first has none.
        shift = shifts[0]
        edits.append((_end_of(target, start + shift), _end_of(target, end + shift), text))
    return splice(new, edits)


def _parameters(head: str) -> list[list[Token]]:
    """The tokens of each parameter of a function."""
    parameters: list[list[Token]] = []
    depth = 0
    for token in tokens_of(head):
        if not parameters:
            parameters += [[]] if token.text == "(" else []
        elif depth == 0 and token.text == ")":
            break
        elif depth == 0 and token.text == ",":
            parameters.append([])
        else:
            depth += (token.text in "(<{[") - (token.text in ")>}]")
            parameters[-1].append(token)
    return [tokens for tokens in parameters if tokens]


def with_learners_body(old: Declaration, learners: Declaration, new: Declaration) -> str:
    """Today's signature of a task, with the learner's parameter names and body."""
    if words_of(old.head) == words_of(new.head):
        return learners.text
    before, theirs, today = (_parameters(f.head) for f in (old, learners, new))
    edits = []
    for was, has, now in zip(before, theirs, today):
        same_type = [t.text for t in was[:-1]] == [t.text for t in now[:-1]]
        is_named = len(has) > 1 and has[-1].text.isidentifier()
        if is_named and (same_type or len(before) == len(today)):
            edits.append((now[-1].start, now[-1].end, has[-1].text))
    head = splice(new.head, edits) + ("try " * (words_of(learners.head)[-1] == "try"))
    return head + learners.text[len(learners.head):]


def disabled(text: str, reason: str) -> str:
    return f"#if 0  // {reason}\n{text.strip(chr(10))}\n#endif"


def in_namespaces(text: str, inner: tuple[str, ...], outer: tuple[str, ...]) -> str:
    """Lines for a place in the namespaces `outer`, which put `text` in `inner`."""
    shared = 0
    while shared < min(len(inner), len(outer)) and inner[shared] == outer[shared]:
        shared += 1

    def opening(names: tuple[str, ...]) -> list[str]:
        return [f"namespace {name} {{" if name else "namespace {" for name in names]

    def closing(names: tuple[str, ...]) -> list[str]:
        return [f"}}  // namespace {name}".rstrip() for name in reversed(names)]

    inner, outer = inner[shared:], outer[shared:]
    parts = [*closing(outer), *opening(inner), text, *closing(inner), *opening(outer)]
    return "\n\n".join(parts) + "\n\n"
