"""Puts what a learner wrote into today's files, one declaration at a time."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from coursetools.learner.code import CHANGED_CALL, UNWRITTEN_CALL, Files, call_in_task
from coursetools.learner.code import calls, is_cpp, solutions
from coursetools.learner.cpp import Declaration, names_in, splice, words_of
from coursetools.learner.update import text
from coursetools.learner.update.includes import Includes
from coursetools.learner.update.versions import Versions, label
from coursetools.stages import Stage, paragraph

DOES_NOT_BUILD = "This does not build with today's course."
NEW_TASK = "The course gave you this function before. Now it is yours to write."


@dataclass(frozen=True)
class Place:
    """Where text can be inserted in one of today's files."""

    file: Path
    offset: int
    namespaces: tuple[str, ...] = ()
    access: str = ""  # Empty outside a class.


def _is_data_member(found: Declaration) -> bool:
    words = set(words_of(found.text))
    return bool(found.parent and found.kind == "other"
                and not words & {"(", "static", "using", "enum"})


class Merge:
    """`set_aside` says, by name or by file, what to leave disabled, and why."""

    def __init__(self, stage: Stage, versions: Versions,
                 set_aside: dict[str, str]) -> None:
        self._stage, self._versions, self._set_aside = stage, versions, set_aside
        self._learners, self._new = versions.learners, versions.new
        self._includes = Includes(versions)
        self._tasks = {name: found.task for name, found in solutions(stage).items()}
        self._edits: dict[Path, list[tuple[int, int, str]]] = defaultdict(list)
        # For each declaration of the learner's that is carried: where it goes.
        self._places: dict[Declaration, list[Place]] = {}
        self._needs: dict[Declaration, set[str]] = {}  # The names that it uses.

        self.carried: set[str] = set()  # What could be set aside.
        self.edited: set[str] = set()  # The part of that which changes the course's code.
        self.left_behind: list[str] = []  # Names that are only in the earlier folder.
        self.new_tasks: list[str] = []

        self._replace_changed()
        self._insert_added()
        self._add_includes()
        self.files = self._added_files()
        self.files |= {file: self._file(file) for file in self._new.files}

    def folder_files(self, handed_over: frozenset[Path]) -> Files:
        """The files that a new folder has, and those with the learner's code in them."""
        return {file: code for file, code in self.files.items() if file in handed_over
                or self._edits[file] or file not in self._new.files}

    def _file(self, file: Path) -> str:
        """A file that the course has not changed keeps the learner's layout and notes."""
        names = set(map(label, self._learners.of(file)))
        if (self._versions.old.files.get(file) == self._new.files[file]
                and file in self._learners.files and not names & set(self._set_aside)):
            return self._with_includes_rewritten(file, file)
        return splice(self._new.files[file], self._edits[file])

    # ---- Declarations that the course gave, and the learner changed.

    def _replace_changed(self) -> None:
        versions = self._versions
        for theirs, old in versions.origin.items():
            new = versions.today(theirs)
            if theirs.kind == "include" or not self._is_changed(theirs):
                continue
            if new and calls(new, UNWRITTEN_CALL) and calls(old, UNWRITTEN_CALL):
                self._carry_task(old, theirs, new)
            elif new and label(new) not in self._set_aside:
                self._carry_edit(old, theirs, new)
            else:
                self.left_behind.append(label(theirs))
        if not any(calls(versions.origin[d], UNWRITTEN_CALL) for d in self._places):
            return
        # An empty new task would make the tests of the learner's finished tasks fail.
        known = {versions.successor(old) for old in versions.old.all
                 if calls(old, UNWRITTEN_CALL)}
        for new in self._new.all:
            if new.kind == "function" and new.name in self._tasks and new not in known:
                self.new_tasks.append(new.name)
                reason = self._set_aside.get(new.name, NEW_TASK)
                self._edit(new, new.end, self._changed_task(new, reason, ""))

    def _is_changed(self, theirs: Declaration) -> bool:
        old = self._versions.origin[theirs]
        if calls(old, UNWRITTEN_CALL):  # Notes in an unwritten task are work too.
            return not text.same_but_for_layout(theirs.text, old.text)
        if theirs.kind == "class":
            return words_of(theirs.head) != words_of(old.head)
        return words_of(theirs.text) != words_of(old.text)

    def _carry_task(self, old: Declaration, theirs: Declaration,
                    new: Declaration) -> None:
        function = text.with_learners_body(old, theirs, new)
        if new.name in self._set_aside and not calls(theirs, UNWRITTEN_CALL):
            function = self._changed_task(new, self._set_aside[new.name], theirs.text)
        elif new.name in self._set_aside:
            function = f"{new.text[:-1]}{text.disabled(theirs.text, DOES_NOT_BUILD)}\n}}"
        self._replace(theirs, new, new.end, function)

    def _changed_task(self, new: Declaration, reason: str, earlier: str) -> str:
        advice = ("Until you delete the next line, the course's own function is used in "
                  "place of this one.")
        lines = [paragraph(f"This task has changed. {reason}", "  // "),
                 paragraph(advice, "  // "),
                 "  " + call_in_task(CHANGED_CALL, self._stage, self._tasks[new.name])]
        if earlier:
            lines.append(text.disabled(earlier, "Your earlier code."))
        return "\n".join([new.head + "{", *lines, "}"])

    def _carry_edit(self, old: Declaration, theirs: Declaration,
                    new: Declaration) -> None:
        parts = [d.head if d.kind == "class" else d.text for d in (old, theirs, new)]
        merged = text.merge_edits(*parts)
        if merged is None or calls(old, UNWRITTEN_CALL) or calls(new, UNWRITTEN_CALL):
            self.left_behind.append(label(theirs))
        else:
            self._replace(theirs, new, new.start + len(parts[2]), merged)
            self.edited.add(label(new))

    def _replace(self, theirs: Declaration, new: Declaration, end: int,
                 code: str) -> None:
        self._edit(new, end, code)
        self._places[theirs] = [self._before(new, outermost=True)]
        self._needs[theirs] = names_in(code)
        self.carried.add(label(new))

    def _edit(self, new: Declaration, end: int, code: str) -> None:
        self._edits[self._new.file_of[new]].append((new.start, end, code))

    def _before(self, new: Declaration, outermost: bool = False) -> Place:
        while outermost and new.parent:
            new = new.parent
        file = self._new.file_of[new]
        return Place(file, new.comment_start, new.namespaces, new.access)

    # ---- Declarations that the learner added, and helpers that the course has removed.

    def _insert_added(self) -> None:
        inserted: dict[Declaration, list[Place]] = {}
        before = None
        while inserted != before:  # A helper that gets a place may need other helpers.
            before = dict(inserted)
            for theirs in reversed(self._learners.all):
                if places := self._places_for(theirs):
                    inserted[theirs] = self._places[theirs] = places
                    is_used = self._versions.moved_name(theirs) not in self._set_aside
                    self._needs[theirs] = names_in(theirs.text) if is_used else set()
        self.left_behind = [name for name in self.left_behind
                            if name not in map(label, inserted)]

        at: dict[Place, list[Declaration]] = defaultdict(list)
        for theirs in self._learners.all:
            for place in inserted.get(theirs, []):
                at[place].append(theirs)
        for place, additions in at.items():
            self._edits[place.file].append(
                (place.offset, place.offset, self._insertion(place, additions)))

    def _insertion(self, place: Place, additions: list[Declaration]) -> str:
        def code(theirs: Declaration) -> str:
            name = self._versions.moved_name(theirs)
            self.carried.add(name)
            if name in self._set_aside:
                return text.disabled(theirs.with_comments, DOES_NOT_BUILD)
            return theirs.with_comments

        def namespaces(theirs: Declaration) -> tuple[str, ...]:
            """Two files that each get a copy of a helper must keep it to themselves."""
            is_copied = theirs.name and len(self._places[theirs]) > 1
            hide = is_copied and "" not in theirs.namespaces
            return (*theirs.namespaces, "") if hide else theirs.namespaces

        starts_line = self._new.files[place.file][:place.offset].endswith("\n")
        result = "" if starts_line else "\n"
        if not place.access:
            for inner, group in groupby(additions, namespaces):
                lines = "\n\n".join(map(code, group))
                result += text.in_namespaces(lines, inner, place.namespaces)
            return result
        access = place.access
        for member in additions:
            result += f" {member.access}:\n" * (member.access != access) + code(member)
            result += "\n"
            access = member.access
        return result + f" {place.access}:\n" * (access != place.access)

    def _places_for(self, theirs: Declaration) -> list[Place]:
        versions, file = self._versions, self._learners.file_of[theirs]
        if theirs.kind == "include" or file in versions.added_files:
            return []
        is_given, new = theirs in versions.origin, versions.today(theirs)
        if theirs.parent:
            owner = versions.class_for(theirs)
            wanted = not is_given or not new and self._is_missed(theirs)
            return [self._in_class(theirs, owner)] if owner and wanted else []

        users = [place for user, places in self._places.items() for place in places
                 if self._learners.file_of[user] == file and user.start > theirs.start
                 and not place.access
                 and (not theirs.name or theirs.short_name in self._needs[user])]
        if new and not users:
            return []
        home = versions.file_today(file)
        if self._is_local(theirs):
            files = {place.file for place in users}
            if new:  # It is needed only where its users have moved away from it.
                there = self._new.file_of[new]
                files = files - {there} if there.suffix == ".cpp" else set()
            elif not is_given and not files and home:
                files = {home}
        elif not is_given or not new and self._is_missed(theirs):
            files = {home} if home else {place.file for place in users[:1]}
        else:
            files = set()
        # A helper stays where it was, unless a function that uses it now comes earlier.
        return [min([self._outside_class(theirs, target),
                     *(place for place in users if place.file == target)],
                    key=lambda place: place.offset) for target in sorted(files)]

    def _is_local(self, theirs: Declaration) -> bool:
        """Whether only its own .cpp file knows it."""
        file_of = self._learners.file_of
        return file_of[theirs].suffix == ".cpp" and "::" not in theirs.name and not any(
            other.name == theirs.name and file_of[other].suffix != ".cpp"
            for other in self._learners.all if theirs.name)

    def _is_missed(self, removed: Declaration) -> bool:
        """Whether the learner's code uses a helper that the course no longer has.

        A data member is not brought back, since nothing would keep it up to date. Nor
        is a name that is still declared somewhere: it may have moved to a base class.
        """
        if _is_data_member(removed) or removed.short_name in self._new.short_names:
            return False
        return any(removed.short_name in self._needs[user] for user in self._places
                   if user.short_name != removed.short_name)

    def _followers(self, theirs: Declaration) -> list[Declaration]:
        """Today's versions of what follows it in the learner's file."""
        in_file = self._learners.of(self._learners.file_of[theirs])
        later = map(self._versions.today, in_file[in_file.index(theirs) + 1:])
        return [new for new in later if new and new.name and new.kind != "include"]

    def _in_class(self, member: Declaration, owner: Declaration) -> Place:
        for new in self._followers(member):
            if new.parent is owner:
                return self._before(new)
        access = owner.members[-1].access if owner.members else member.access
        offset = len(owner.source[:owner.closing].rstrip(" "))
        return Place(self._new.file_of[owner], offset, owner.namespaces, access)

    def _outside_class(self, theirs: Declaration, file: Path) -> Place:
        for new in self._followers(theirs):
            if not new.parent and self._new.file_of[new] == file:
                return self._before(new)
        return Place(file, len(self._new.files[file]))

    # ---- Includes, and whole files.

    def _add_includes(self) -> None:
        """A file that receives code gets the includes of the file that it came from."""
        wanted: dict[Path, list[str]] = defaultdict(list)
        for include in self._learners.all:
            file = self._learners.file_of[include]
            if include.kind != "include" or file in self._versions.added_files:
                continue
            targets = {place.file for theirs, places in self._places.items()
                       for place in places if self._learners.file_of[theirs] == file}
            if include not in self._versions.origin:
                targets |= set(filter(None, [self._versions.file_today(file)]))
            for target in targets:
                wanted[target] += self._includes.today(include.name, file, target)
        for file, headers in wanted.items():
            present = [d for d in self._new.of(file)
                       if d.kind == "include" or d.text == "#pragma once"]
            known = {d.name for d in present} | {f'"{Path(*file.parts[1:])}"'}
            missing = [header for header in dict.fromkeys(headers)
                       if header not in known and header not in self._set_aside]
            self.carried.update(missing)
            if missing:
                end = present[-1].end + 1 if present else 0
                lines = "".join(f"#include {header}\n" for header in missing)
                self._edits[file].insert(0, (end, end, lines))

    def _with_includes_rewritten(self, file: Path, target: Path) -> str:
        edits = []
        for include in self._learners.of(file):
            if include.kind == "include":
                lines = [include.text.replace(include.name, header)
                         for header in self._includes.today(include.name, file, target)]
                edits.append((include.start, include.end, "\n".join(lines)))
        return splice(self._learners.files[file], edits)

    def _added_files(self) -> Files:
        files = {}
        for file in self._versions.added_files:
            target = self._includes.place_of(file)
            code = self._with_includes_rewritten(file, target)
            is_aside = str(target) in self._set_aside
            if is_aside:
                code = text.disabled(code, DOES_NOT_BUILD) + "\n"
            files[target] = code
            if is_cpp(file):
                self.carried.add(str(target))
                self._remove_moved_functions(file, is_aside)
        return files

    def _remove_moved_functions(self, added: Path, is_aside: bool) -> None:
        """The learner may have moved one of our functions into a file of their own."""
        versions = self._versions
        names = {d.name for d in self._learners.of(added)
                 if d.kind == "function" and "" not in d.namespaces}
        still_there = set(versions.origin.values())
        for old in versions.old.all:
            new = versions.successor(old)
            if not new or old.kind != "function" or old in still_there:
                continue
            if old.name in names and not is_aside:
                edits = self._edits[self._new.file_of[new]]
                edits.append((new.comment_start, new.end, ""))
            elif old.name in names and calls(new, UNWRITTEN_CALL):
                reason = f"Your {added} does not build with today's course."
                self._edit(new, new.end, self._changed_task(new, reason, ""))
