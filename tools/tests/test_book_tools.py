"""The book's checks must notice what they are for."""

import socket
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from coursetools.book import upkeep  # noqa: E402
from coursetools.book.listings import definition, passage  # noqa: E402
from coursetools.project import ROOT, CourseError  # noqa: E402

SOURCE = """\
int Twice(int n);

// Doubles.
template <typename T>
T Box<T>::Twice(T n) {
  if (Twice(0)) { puts("}"); }  // }
  return Twice(n);
}

class Box {
  Box() : size_{1}, left_{2} {
    Fill();
  }
};

TEST(Boxes, Open) {
  Box box;
}
"""


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.md"


def problems(page, text, **options):
    page.write_text(text)
    return "\n".join(upkeep.problems(page, **options))


def console(comment, body):
    return f"<!-- {comment} -->\n```console\n{body}\n```\n"


@pytest.mark.parametrize("name, first, last", [
    ("Box::Twice", 2, 8), ("Twice", 2, 8), ("Box", 9, 14), ("Boxes.Open", 15, 18)])
def test_a_name_gives_its_definition_and_comment(name, first, last):
    assert definition(SOURCE, name).splitlines() == SOURCE.splitlines()[first:last]


def test_a_function_keeps_its_catch_blocks():
    source = "void Run() try {\n  Go();\n} catch (...) {\n  Stop();\n}\n"
    assert definition(source, "Run") == source


def test_a_passage_closes_the_braces_that_it_opened():
    assert passage(SOURCE, "Box() :", "Fill").splitlines() == SOURCE.splitlines()[10:13]


def test_a_call_is_not_a_definition():
    with pytest.raises(CourseError, match="nothing named 'Fill'"):
        definition(SOURCE, "Fill")


def test_a_passage_must_start_at_one_place():
    with pytest.raises(CourseError, match="4 times"):
        passage(SOURCE, "Twice", "}")


def test_a_stale_listing_fails_until_it_is_refreshed(page):
    text = "<!-- listing: stage01_buffer/src/buffer.cpp Append -->\n```cpp\nold\n```\n"
    assert "stale" in problems(page, text)
    assert not problems(page, text, refresh=True)
    assert "void Buffer::Append" in page.read_text()
    assert not problems(page, page.read_text())


@pytest.mark.parametrize("text, problem", [
    ("[a](gone.md)", "dead link"),
    ('<img src="gone.png" alt="a">', "dead link"),
    ("# Here\n[a](#there)", "dead anchor"),
    ("```python\n# Comment\n```\n[a](#comment)", "dead anchor"),
    ("![](page.md)", "alt text"),
    (console("run", "$ false"), "status 1"),
    (console("run", "$ echo 2\n1"), "stale"),
    (console("run: numbers", "$ echo 2 pears\n1 apples"), "stale"),
    (console("run", "$ seq 3\n...\n2"), "stale"),
    (console("run: fails", "$ true"), "should fail"),
    (console("run", "$ exit\n$ true"), "ended early"),
    (console("run: sometimes", "$ true"), "no option"),
    (console("not run", "$ true"), "say why"),
])
def test_fault_is_reported(page, text, problem):
    assert problem in problems(page, text)


@pytest.mark.parametrize("text", [
    "# 1. `Push`, then pop!\n[a](#1-push-then-pop)",
    '### <a id="task-1"></a>Task 1: room\n[a](#task-1) [b](#task-1-room)',
    "`[&](gone)`\n```cpp\n[&](gone)\n```\n",
    console("run: numbers", "$ echo took 12.5 ms\ntook 3 ms"),
    console("run", "$ seq 4\n1\n...\n4"),
    console("run: fails", "$ false"),
])
def test_sound_page_passes(page, text):
    assert not problems(page, text)


@pytest.mark.parametrize("comment", ["run", "run: numbers", "run: varies"])
def test_refresh_never_replaces_an_output_with_nothing(page, comment):
    text = console(comment, "$ echo 1\n1\n$ echo new | sed -n /old/p\nold")
    assert "now prints nothing" in problems(page, text, refresh=True)
    assert page.read_text() == text


def test_commands_do_not_go_through_a_proxy(page, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "")
    server = f"{sys.executable} -m http.server --bind 127.0.0.1 8080"
    body = "$ curl -fsS -o /dev/null http://127.0.0.1:8080/"
    assert not problems(page, console(f'run: with "{server}"', body))


def test_a_server_gets_a_free_port_and_stops_with_its_block(page, tmp_path):
    server = f"{sys.executable} -m http.server --bind 127.0.0.1 8080"
    body = f"$ nc -z 127.0.0.1 8080 && echo 8080 | tee {tmp_path}/port\n8080"
    assert not problems(page, console(f'run: with "{server}"', body))
    port = int((tmp_path / "port").read_text())
    assert port != 8080
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_commands_leave_the_learners_folders_alone(page, tmp_path, monkeypatch):
    def practice():
        return {file: file.stat().st_mtime_ns for file in ROOT.glob("practice/**/*")}

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    before = practice()
    body = '$ ./course practice 1 >log\n$ ls practice\nstage01_buffer\n'
    assert not problems(page, console("run", body + '$ mkdir -p "$XDG_DATA_HOME"'))
    assert practice() == before
    assert not (tmp_path / "data").exists()


WHY = '<a id="q-why"></a>1. Why <code>a&lt;b&gt;</code>?'
ENTRY = "- [Why `a<b>`?](01-a.md#q-why)\n"


def index_of(folder, *summaries):
    asked = "".join(f"<summary>{summary}</summary>\n" for summary in summaries)
    hint = "## Tasks\n<summary>Hint</summary>\n"
    (folder / "01-a.md").write_text(f"{hint}## Interview questions\n{asked}{hint}")
    return folder / "interview.md"


def test_refresh_takes_an_index_entry_from_its_question(tmp_path):
    index = index_of(tmp_path, WHY)
    assert not problems(index, "- [](#q-why)\n", refresh=True)
    assert index.read_text() == ENTRY
    assert not problems(index, ENTRY)


@pytest.mark.parametrize("summaries, text, problem", [
    ([WHY], "", "list this once"),
    ([WHY], ENTRY * 2, "list this once"),
    ([WHY], ENTRY.replace("Why", "How"), "stale entry"),
    ([WHY, "2. How?"], ENTRY, "01-a.md:5: start the summary"),
    ([WHY, WHY], ENTRY, "another question is named q-why"),
    ([], ENTRY, "dead anchor"),
])
def test_fault_in_the_index_is_reported(tmp_path, summaries, text, problem):
    assert problem in problems(index_of(tmp_path, *summaries), text)
