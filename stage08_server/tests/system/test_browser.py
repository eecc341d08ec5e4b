"""Uses the site as a visitor would, in a headless browser."""

import time

import pytest
from browsers import Visitor, in_both_browsers, open_chromium
from harness import PASSWORD, Server, new_name, wait_until

PAGES = ["", "register", "login", "welcome", "picture", "video", "files"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site") / "data") as server:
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


def test_the_forms_work_without_javascript(site, downloads):
    with open_chromium(downloads, javascript=False) as browser:
        visitor, name = Visitor(browser, site.url), new_name()
        visitor.submit("register", name)
        visitor.follow("main form[action='/logout'] button")
        visitor.follow("nav a[href='/welcome']")
        visitor.fill_in(name)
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


def test_a_short_password_is_refused_before_it_is_sent(visitor):
    visitor.open("register")
    field = visitor.find("#password")
    for password, is_valid in [("x" * 7, False), ("🦀" * 7, False), ("密" * 8, True)]:
        visitor.run("arguments[0].value = arguments[1]", field, password)
        assert visitor.run("return arguments[0].checkValidity()", field) == is_valid


@in_both_browsers
def test_a_double_click_on_create_account_leads_to_the_welcome_page(visitor, site):
    visitor.open("register")
    name = new_name()
    visitor.find("#username").send_keys(name)
    visitor.find("#password").send_keys(PASSWORD)

    def click_twice():
        # The driver's own second click would wait for the first one's page.
        visitor.run("""const button = document.querySelector("main button");
                       setTimeout(() => button.click(), 100);
                       setTimeout(() => button.click(), 400);""")
        time.sleep(0.8)

    def click_twice_while_the_database_is_slow():
        with site.database.stalled():
            click_twice()
    visitor.leave_page_by(click_twice_while_the_database_is_slow)
    assert (visitor.page, visitor.find("#name").text) == ("welcome", name)


@in_both_browsers
@pytest.mark.parametrize("page", ["welcome", "files"])
def test_back_after_logging_out_shows_the_login_form(member, page):
    member.open(page)
    member.log_out()
    member.run("history.back()")
    member.wait_for("location.pathname == '/login'"
                    " && document.querySelector('#password')")


@in_both_browsers
def test_back_to_a_public_page_shows_that_the_login_has_ended(member):
    member.follow("nav a[href='/picture']")
    member.log_out()
    member.run("history.back()")
    member.wait_for("location.pathname == '/picture' && !document.body.hidden"
                    " && document.querySelector(`nav a[href='/login']`)")


@in_both_browsers
def test_the_back_forward_cache_is_on_in_these_tests(visitor, start, root):
    url = start("--no-db", "--root", root).url
    visitor.browser.get(url)
    visitor.run("addEventListener('pageshow', () => document.title = 'restored')")
    visitor.leave_page_by(lambda: visitor.run("location = '/sub/'"))
    visitor.run("history.back()")
    visitor.wait_for("document.title == 'restored'")
    visitor.console()  # These pages have no icon.


def test_every_page_shows_who_is_logged_in(visitor):
    name = "<i>" + new_name()
    visitor.submit("register", name)
    for page in [*PAGES, "missing"]:
        visitor.open(page)
        assert visitor.find("nav button").text == "Log out", page
        assert visitor.find("nav bdi").text == name, page
    visitor.expect_refusal(404)
    visitor.open("")
    visitor.find("nav button")
    assert "Log in" not in visitor.find("body").text
    visitor.log_out()
    assert visitor.find("nav a[href='/login']").text == "Log in"
    assert visitor.find("main a[href='/register']").is_displayed()


@pytest.mark.parametrize("is_new", [False, True])
def test_files_without_a_login_shows_the_form_and_then_the_files(visitor, site, is_new):
    name = new_name() if is_new else site.client().sign_up().name
    visitor.open("")
    visitor.follow("nav a[href='/files']")
    assert visitor.find("h1").text == "Log in"
    if is_new:
        visitor.follow("main a[href^='/register']")
    visitor.fill_in(name)
    assert visitor.page == "files"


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
