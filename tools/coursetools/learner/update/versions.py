"""Three versions of a stage, and which declaration in each belongs to which in the next.

`old` is what the learner was given, `learners` is what they made of it, and `new` is what
the course gives today. The first two are read with today's names.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from difflib import SequenceMatcher
from pathlib import Path

from coursetools.learner.changes import Changes
from coursetools.learner.code import Files, is_cpp
from coursetools.learner.cpp import Declaration, UnbalancedError, declarations
from coursetools.learner.cpp import names_in, words_of
from coursetools.learner.update.text import rename

Pairs = dict[Declaration, Declaration]


def label(declaration: Declaration) -> str:
    """Its name, or its text if it has none."""
    return declaration.name or " ".join(words_of(declaration.text))


def _class_of(name: str) -> str:
    return name.rpartition("::")[0]


class Version:
    def __init__(self, files: Files, renamed: dict[str, str]) -> None:
        self.files = {name: rename(text, renamed) if is_cpp(name) else text
                      for name, text in files.items()}
        self._in_file: dict[Path, list[Declaration]] = {}
        for name in filter(is_cpp, files):
            try:
                self._in_file[name] = declarations(self.files[name])
            except UnbalancedError as error:
                raise UnbalancedError(f"{name}, {error}") from None
        self.file_of = {found: name for name in self._in_file for found in self.of(name)}
        self.all = list(self.file_of)
        self.names = {declaration.name for declaration in self.all}
        self.short_names = {declaration.short_name for declaration in self.all}

    def of(self, file: Path) -> list[Declaration]:
        return self._in_file.get(file, [])


def _pair(left: Iterable[Declaration], right: Iterable[Declaration],
          left_key: Callable[[Declaration], Hashable],
          right_key: Callable[[Declaration], Hashable], pairs: Pairs) -> None:
    """Adds pairs that have equal keys. Among overloads, the most similar go together."""
    def similarity(pair: tuple[Declaration, Declaration]) -> float:
        one, other = (words_of(declaration.head) for declaration in pair)
        return SequenceMatcher(None, one, other).ratio()

    taken, free = set(pairs.values()), defaultdict(list)
    for other in right:
        free[right_key(other)].append(other)
    candidates = [(one, other) for one in left if one not in pairs
                  for other in free[left_key(one)] if other not in taken]
    for one, other in sorted(candidates, key=similarity, reverse=True):
        if one not in pairs and other not in taken:
            pairs[one] = other
            taken.add(other)


def _renames(changes: Changes, learners: Files, new: Files) -> dict[str, str]:
    """Leaves a name alone where it may now mean something else."""
    in_use = set().union(*(names_in(new[name]) for name in new if is_cpp(name)))
    taken = in_use | Version(learners, {}).short_names
    renamed = {old: name for old, name in changes.renamed_earlier.items()
               if old not in taken} | changes.renamed
    for old, name in list(renamed.items()):
        short = old.rpartition("::")[2]
        if short not in in_use:
            renamed.setdefault(short, name.rpartition("::")[2])
    return renamed


class Versions:
    def __init__(self, old: Files, learners: Files, new: Files, changes: Changes) -> None:
        self.renamed = _renames(changes, learners, new)
        self.old, self.new = Version(old, self.renamed), Version(new, {})
        # A class whose functions have moved takes the learner's own members with them.
        self._moved = {_class_of(before): _class_of(now)
                       for before, now in changes.renamed.items()
                       if _class_of(before)
                       and _class_of(now) not in ("", _class_of(before))}
        self.learners = Version(learners, self.renamed)
        if more := self._learners_renames():
            self.learners = Version(learners, self.renamed | more)
        self.added_files = [file for file in learners if file not in old]

        self.origin: Pairs = {}  # From the learner's to the old.
        _pair(self.learners.all, self.old.all, self._key(self.learners),
              self._key(self.old), self.origin)
        self._successor: Pairs = {}  # From the old to the new.
        _pair(self.old.all, self.new.all, self._key(self.old), self._key(self.new),
              self._successor)
        named = [d for d in self.old.all if d.name and d.kind != "include"]
        for name_of in (label, self.moved_name):
            _pair(named, self.new.all, lambda d: (d.kind, name_of(d)),
                  lambda d: (d.kind, d.name), self._successor)

    @staticmethod
    def _key(version: Version) -> Callable[[Declaration], Hashable]:
        return lambda found: (version.file_of[found].name, found.kind, label(found))

    def _learners_renames(self) -> dict[str, str]:
        """For their own names that the course now uses too, or whose class has moved."""
        renamed = {}
        for own in self.learners.all:
            owner = _class_of(own.name)
            if (own.name in self.old.names or not own.short_name.isidentifier()
                    or owner and owner not in self.old.names):
                continue
            short = own.short_name
            if self.moved_name(own) in self.new.names:
                short = ("My" if short[0].isupper() else "my_") + short
                renamed[own.short_name] = short
            if owner in self._moved:
                renamed[own.name] = f"{self._moved[owner]}::{short}"
        return renamed

    def moved_name(self, declaration: Declaration) -> str:
        owner = _class_of(declaration.name)
        if owner in self._moved:
            return f"{self._moved[owner]}::{declaration.short_name}"
        return label(declaration)

    def today(self, learners: Declaration) -> Declaration | None:
        """What has become of the course's declaration that this is a version of."""
        origin = self.origin.get(learners)
        return self._successor.get(origin) if origin else None

    def successor(self, old: Declaration) -> Declaration | None:
        return self._successor.get(old)

    def class_for(self, member: Declaration) -> Declaration | None:
        """The class of today's that a member of the learner's belongs in."""
        assert member.parent
        if moved := self._moved.get(member.parent.name):
            classes = {d.name: d for d in self.new.all if d.kind == "class"}
            return classes.get(moved)
        return self.today(member.parent)

    def file_today(self, file: Path) -> Path | None:
        """Where most of an old file is now."""
        homes = Counter(self.new.file_of[self._successor[old]]
                        for old in self.old.of(file) if old in self._successor)
        return next((home for home, _ in homes.most_common()
                     if home.suffix == file.suffix), None)
