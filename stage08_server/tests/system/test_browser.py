"""Uses the site as a visitor would, in a headless browser."""

import pytest
from browsers import in_both_browsers
from harness import Server, new_name, wait_until

MAX_UPLOAD = 4 << 20
PAGES = ["", "register", "login", "welcome", "picture", "video", "files"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site") / "data",
                "--max-upload", MAX_UPLOAD) as server:
        yield server


def test_home_says_what_the_server_is_running(visitor, start):
    server = start("--no-db", "--model", "proactor", "--threads", 3,
                   "--listen-trigger", "lt", "--conn-trigger", "et", "--file-io", "mmap")
    visitor.browser.get(server.url)
    expected = {"model": "proactor", "threads": "3", "listen-trigger": "lt",
                "conn-trigger": "et", "file-io": "mmap", "accounts": "off"}
    assert {key: visitor.find(f"#{key}").text.lower() for key in expected} == expected


@pytest.mark.parametrize("name", ["小明", "<b>\"Tom\" & 'Jo'</b>", "{{content}}"])
def test_welcome_greets_a_new_user_by_the_name_as_typed(visitor, name):
    visitor.submit("register", name)
    assert visitor.page == "welcome"
    assert visitor.find("h1").text == f"Welcome, {name}."


def test_the_forms_work_without_javascript(visitor):
    visitor.devtools("Emulation.setScriptExecutionDisabled", {"value": True})
    name = new_name()
    visitor.submit("register", name)
    visitor.follow("form[action='/logout'] button")
    visitor.submit("login", name)
    assert visitor.find("#name").text == name


@pytest.mark.parametrize("page, status", [("login", 403), ("register", 409)])
def test_a_refused_form_keeps_the_name_and_says_why(visitor, site, page, status):
    name = f'李 "{new_name()}"'
    site.client().register(name)
    visitor.open(page)
    assert not visitor.find("#error").is_displayed()
    visitor.submit(page, name, "another password")
    visitor.expect_refusal(status)
    assert visitor.find("#error").text != ""
    assert visitor.find("#username").get_property("value") == name
    assert visitor.find("#password").get_property("value") == ""


def test_after_logging_out_the_files_are_refused_with_a_way_to_log_in(member):
    member.follow("nav a[href='/welcome']")
    member.follow("form[action='/logout'] button")
    assert member.page == ""
    member.follow("nav a[href='/files']")
    member.expect_refusal(403)
    member.follow("main a[href='/login']")
    member.open("welcome")
    assert member.page == "login"


def test_the_picture_shows(visitor):
    visitor.open("picture")
    assert visitor.find("img").get_property("naturalWidth") == 1920


@in_both_browsers
def test_the_video_plays_and_seeks(visitor):
    visitor.open("video")
    video = visitor.find("video")
    visitor.run("return arguments[0].play()", video)
    wait_until(lambda: video.get_property("currentTime") > 0, "the video plays")
    landed = visitor.run("""
        const video = arguments[0];
        video.pause();
        video.currentTime = 13;
        return new Promise(done => video.onseeked = () => done(video.currentTime));
        """, video)
    assert landed == pytest.approx(13), "a video seeks only if the server offers ranges"


def test_a_missing_page_says_so_and_leads_home(visitor):
    visitor.open("no/such/page")
    visitor.expect_refusal(404)
    assert visitor.find("h1").text == "Not Found"
    visitor.follow("main a[href='/']")
    assert visitor.page == ""


def test_every_page_fits_a_phone_even_with_long_names(member, site):
    cookie = member.browser.get_cookie("session")["value"]
    assert site.client(token=cookie).put("/files/" + "W" * 150, b"text").status == 201
    member.set_width(320)
    for page in PAGES:
        member.open(page)
        assert member.run("return document.documentElement.scrollWidth") <= 320, page


def test_every_page_follows_the_light_or_dark_setting(member):
    for page in PAGES:
        member.open(page)
        for scheme in ("light", "dark"):
            member.set_scheme(scheme)
            red = member.run("return +getComputedStyle(document.body)"
                             ".backgroundColor.match(/[0-9]+/)")
            assert (red > 128) == (scheme == "light"), f"/{page} in {scheme}"
