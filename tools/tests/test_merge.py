"""The parts of an update that need no build: reading C++, merging it, and saving."""

import itertools
import os
import random
from dataclasses import replace
from pathlib import Path

import pytest
import released_folders
from coursetools.learner import update
from coursetools.learner.changes import Changes
from coursetools.learner.code import decode, encode, read_code
from coursetools.learner.cpp import declarations, tokens_of, words_of
from coursetools.learner.folders import hand_over
from coursetools.learner.hunts import all_hunts
from coursetools.learner.practice import exercise_of
from coursetools.learner.update.merge import Merge
from coursetools.learner.update.text import merge_edits, rename
from coursetools.learner.update.versions import Versions
from coursetools.stages import STAGES, files_in

EMPTY = "{ Unwritten(1, 3); }"


@pytest.mark.parametrize("source, kind, name", [
    ("template <class T = int> T A<T>::F(T t = {}) const {}", "function", "A::F"),
    ("A::A(int x) : b{x}, c(x) {}", "function", "A::A"),
    ("A::B::~B() try {} catch (int) {} catch (...) {}", "function", "A::B::~B"),
    ("bool A::operator()(int) { return 1; }", "function", "A::operator()"),
    ("bool operator<(A a, A b) { return 1; }", "function", "operator<"),
    ("[[nodiscard]] auto F() REQUIRES(m) -> V<int> { return {}; }", "function", "F"),
    ("struct stat Info() { return {}; }", "function", "Info"),
    ("std::function<void(int)> f = [](int) {};", "other", "f"),
    ("std::deque<T> items_ GUARDED_BY(mutex_);", "other", "items_"),
    ("constexpr int kTable[]{1, 2};", "other", "kTable"),
    ("enum class State : char { kA };", "other", "State"),
    ("using namespace std;", "other", ""),
    ("#define F(x) \\\n  { x", "other", "F"),
    ("class A final : public B<int> {};", "class", "A"),
])
def test_a_declaration_is_found_whole(source, kind, name):
    first, second = declarations(f"namespace a::b {{\n{source}\nint next;\n}}")
    assert (first.kind, first.name, first.text) == (kind, name, source)
    assert (second.name, second.namespaces) == ("next", ("a::b",))


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_layout_and_comments_change_no_declaration(stage):
    dice = random.Random(stage.number)
    for source in stage.code().values():
        gaps = [" ", "\n", "\t", " /* } */ ", " // {\n", "\n#if 0\n) it's\n#endif\n"]
        pieces = []
        for token in tokens_of(source):
            text = source[token.start:token.end]
            gap = " " if text.endswith('"') else dice.choice(gaps)
            pieces.append(f"\n{text}\n" if text.startswith("#") else text + gap)
        before, after = ([(d.kind, d.name, words_of(d.text)) for d in declarations(text)]
                         for text in (source, "".join(pieces)))
        assert before == after


def test_a_rename_takes_whole_names_in_code_only():
    source = 'Rest(); kRest; "Rest"; std::Rest; A :: Read(); b.Read();\n#define M Rest\n'
    assert rename(source, {"Rest": "Pause", "A::Read": "B::Get"}) == (
        'Pause(); kRest; "Rest"; std::Rest; B::Get(); b.Read();\n#define M Pause\n')


def test_edits_in_two_places_merge_and_in_one_place_do_not():
    old = "F() { a(1); b(2); }"
    assert merge_edits(old, "F(){a(7);b(2);}", "F() { a(1); b(9); }") == (
        "F() { a(7); b(9); }")
    assert merge_edits(old, "F(){a(7);b(2);}", "F() { a(8); b(2); }") is None


def test_a_comment_in_another_encoding_keeps_its_bytes():
    data = "// 缓冲区\n".encode("gbk")
    assert encode(decode(data)) == data


def merged(old, learners, new, **renamed):
    old, learners, new = ({Path(name): text for name, text in files.items()}
                          for files in (old, learners, new))
    merge = Merge(STAGES[0], Versions(old, learners, new, Changes(renamed)), {})
    return {str(name): " ".join(words_of(text)) for name, text in merge.files.items()}


def test_a_helper_and_an_include_follow_their_task_into_another_file():
    files = merged(
        {"src/a.cpp": f"void Kept() {{}}\nvoid F() {EMPTY}"},
        {"src/a.cpp": "#include <set>\nint Help() { return 1; }\nvoid Kept() {}\n"
                      "void F() { Help(); }"},
        {"src/a.cpp": "void Kept() {}", "src/b/c.cpp": f"void F() {EMPTY}"})
    assert files["src/b/c.cpp"] == (
        "#include <set> int Help ( ) { return 1 ; } void F ( ) { Help ( ) ; }")
    assert "Help" not in files["src/a.cpp"]


def test_a_removed_helper_comes_back_only_if_it_is_used():
    given = "int k = 1;\nint Used() { return k; }\nint Unused() { return 2; }\nvoid F() "
    files = merged({"src/a.cpp": given + EMPTY}, {"src/a.cpp": given + "{ Used(); }"},
                   {"src/a.cpp": "void F() " + EMPTY})
    assert files["src/a.cpp"] == (
        "int k = 1 ; int Used ( ) { return k ; } void F ( ) { Used ( ) ; }")


def test_a_learners_name_gives_way_to_a_new_one_of_the_courses():
    files = merged({"src/a.cpp": f"void F() {EMPTY}"},
                   {"src/a.cpp": "void Grow() {}\nvoid F() { Grow(); }"},
                   {"src/a.cpp": f"int Grow();\nvoid F() {EMPTY}"})
    assert files["src/a.cpp"] == (
        "int Grow ( ) ; void MyGrow ( ) { } void F ( ) { MyGrow ( ) ; }")


def test_a_new_signature_keeps_the_learners_parameter_names():
    files = merged({"src/a.cpp": f"void F(int a) {EMPTY}"},
                   {"src/a.cpp": "void F(int mine) { G(mine); }"},
                   {"src/a.cpp": f"void F(int b, char c) const {EMPTY}"})
    assert files["src/a.cpp"] == "void F ( int mine , char c ) const { G ( mine ) ; }"


def test_a_learners_member_follows_the_task_into_another_class():
    files = merged(
        {"include/a.h": "class A { void F(); };", "src/a.cpp": f"void A::F() {EMPTY}"},
        {"include/a.h": "class A { void F(); public: void G(); };",
         "src/a.cpp": "void A::G() {}\nvoid A::F() { G(); }"},
        {"include/a.h": "class A {};", "include/b.h": "class B { void F(); };",
         "src/b.cpp": f"void B::F() {EMPTY}"}, **{"A::F": "B::F"})
    assert files["include/b.h"].startswith("class B { void F ( ) ; public : void G ( ) ;")
    assert files["src/b.cpp"] == "void B :: G ( ) { } void B :: F ( ) { G ( ) ; }"


def test_a_task_that_the_learner_moved_to_their_own_file_is_not_defined_twice():
    files = merged({"src/a.cpp": f"int x;\nvoid F() {EMPTY}"},
                   {"src/a.cpp": "int x;", "src/b.cpp": "void F() {}"},
                   {"src/a.cpp": f"int y;\nvoid F() {EMPTY}", "src/b.cpp": "int z;"})
    assert files == {"src/a.cpp": "int y ;", "src/b.cpp": "int z ;",
                     "src/my_b.cpp": "void F ( ) { }"}


def test_every_released_hunt_becomes_todays(tmp_path):
    hunts = {hunt.name: hunt for hunt in all_hunts()}
    for name in released_folders.hunt_names():
        exercise = replace(hunts[name].exercise(), folder=tmp_path / name)
        hand_over(exercise.folder, released_folders.as_made(f"bugs/{name}"))
        assert update.up_to_date(exercise).files == hunts[name].planted()


def test_a_folder_that_has_lost_its_record_is_not_taken_for_a_released_one(tmp_path):
    exercise = replace(exercise_of(STAGES[5]), folder=tmp_path / "stage")
    hand_over(exercise.folder, {n: exercise.given[n] for n in exercise.handed_over})
    assert update.up_to_date(exercise).files == exercise.given
    assert list(tmp_path.iterdir()) == [exercise.folder]


@pytest.fixture
def untested_merges(monkeypatch):
    monkeypatch.setattr(update, "merge_that_works", lambda exercise, versions, _: (
        Merge(exercise.stage, versions, {}), {}))


def released_exercise(home):
    folder = home / STAGES[0].name
    hand_over(folder, released_folders.solved_otherwise(STAGES[0], 6))
    return replace(exercise_of(STAGES[0]), folder=folder)


def test_an_update_may_be_interrupted_before_any_step(tmp_path, untested_merges):
    expected = update.up_to_date(released_exercise(tmp_path / "whole")).files
    for last_step in itertools.count():
        exercise = released_exercise(tmp_path / str(last_step))
        before, steps = files_in(exercise.folder), itertools.count()

        def interruptible(action):
            def step(*arguments):
                if next(steps) == last_step:
                    raise KeyboardInterrupt
                return action(*arguments)
            return step

        try:
            with pytest.MonkeyPatch.context() as patch:
                for name in ("rename", "replace"):
                    patch.setattr(Path, name, interruptible(getattr(Path, name)))
                patch.setattr(os, "removedirs", interruptible(os.removedirs))
                update.up_to_date(exercise)
            break
        except KeyboardInterrupt:
            assert update.up_to_date(exercise).files == expected
            copy = exercise.folder.with_name(f"{STAGES[0].name}.before-update-1")
            assert files_in(copy) == before
    assert last_step >= 4


def test_a_file_that_is_saved_during_the_update_is_not_overwritten(tmp_path, monkeypatch):
    exercise = released_exercise(tmp_path)
    file = exercise.folder / "src/buffer.cpp"

    def slow_merge(exercise, versions, _):
        file.write_text(file.read_text().replace("read_ += size;", "read_ += (size);"))
        return Merge(exercise.stage, versions, {}), {}

    monkeypatch.setattr(update, "merge_that_works", slow_merge)
    update.up_to_date(exercise)
    assert "read_ += (size);" in read_code(exercise.folder)[Path("src/buffer.cpp")]
