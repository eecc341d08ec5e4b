"""A program of someone else's that adds a feature to the whole server: tests/notes/."""

import html
from urllib.parse import urlencode

from harness import failed_start, new_name
from harness.client import FORM

NOTES = "stage08_notes"


def save(user, text):
    return user.request("POST", "/notes", urlencode({"text": text}),
                        {"Content-Type": FORM})


def test_feature_has_a_table_a_page_and_the_servers_accounts(start, mode, database):
    # After the first model, this is a restart on a database that has the table already.
    server = start(*mode, "--db-socket", database.socket, name=NOTES)
    stranger = server.client()
    assert save(stranger, "no").status == stranger.get("/notes").status == 403
    status, location = stranger.get("/notes", {"Accept": "text/html"}).redirect
    assert status == 303 and location.startswith("/login?next=")

    user, text = server.client().sign_up(), "<b>'小明' {{items}}"
    assert save(user, text).redirect == (303, "/notes")
    page = user.get("/notes").text
    assert text in html.unescape(page) and text not in page
    assert "小明" not in server.client().sign_up().get("/notes").text

    assert 'href="/notes"' in server.get("/login").text, "the navigation has its link"
    assert user.put("/files/a", b"uploads still work").status == 201
    assert server.get("/hello.txt").status == 200


def test_failed_query_of_a_feature_is_503(start, database):
    name = new_name()
    server = start("--db-socket", database.socket, "--db-name", name, name=NOTES)
    user = server.client().sign_up()
    database.query("DROP TABLE notes", name)
    assert user.get("/notes").status == 503
    server.wait_for_log("notes' doesn't exist")


def test_feature_that_cannot_start_says_why_under_the_programs_name(tmp_path):
    message = failed_start(tmp_path, "--no-db", name=NOTES)
    assert message.startswith(f"{NOTES}: ") and "--no-db" in message
