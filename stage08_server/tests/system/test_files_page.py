"""The page /files, in real browsers."""

import os
from contextlib import contextmanager
from urllib.parse import quote

import pytest
from browsers import in_both_browsers
from harness import Server, new_name, wait_until
from selenium.common.exceptions import NoAlertPresentException

MAX_UPLOAD = 4 << 20


@pytest.fixture(scope="module")
def site(tmp_path_factory, database):
    with Server(tmp_path_factory.mktemp("site") / "data", "--max-upload", MAX_UPLOAD,
                "--db-socket", database.socket) as server:
        yield server


@pytest.fixture
def account(site, member):
    """A program that uses the same account as the browser."""
    return site.client(token=member.browser.get_cookie("session")["value"])


def make_file(path, size=100):
    path.write_bytes(os.urandom(size))
    return path


def choose(member, *files):
    member.find("#chooser").send_keys("\n".join(map(str, files)))


def start_upload(member, *files):
    choose(member, *files)
    member.find("#send").click()


def wait_for_upload(member):
    wait_until(member.find("#chooser").is_enabled, "the upload ends")


def upload(member, *files):
    start_upload(member, *files)
    wait_for_upload(member)


def listed_files(member):
    return member.run("return [...document.querySelectorAll('#files a')]"
                      ".map(link => link.textContent)")


def question(member):
    """The browser's confirm() box, once it is open."""
    def box():
        try:
            return member.browser.switch_to.alert
        except NoAlertPresentException:
            return None
    return wait_until(box, "the page asks")


def message(member, selector):
    """The text of a message, which must be on the screen and in front of the list."""
    text = wait_until(lambda: member.find(selector).text, f"{selector} has a message")
    member.wait_for(f"""(() => {{
        const element = document.querySelector('{selector}');
        const box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.x + 20, box.y + 20));
    }})()""")
    return text


def warns_before_leaving(member):
    # WebDriver accepts the browser's own warning unseen, so send the event ourselves.
    return member.run("const event = new Event('beforeunload', {cancelable: true});"
                      "return !dispatchEvent(event)")


@contextmanager
def slow_network(member):
    member.browser.set_network_conditions(latency=0, download_throughput=-1,
                                          upload_throughput=200_000)
    try:
        yield
    finally:
        member.browser.delete_network_conditions()


@in_both_browsers
def test_an_uploaded_file_downloads_with_its_name_and_bytes(member, tmp_path):
    files = [make_file(tmp_path / "年度 报告 100%.bin", 3 << 20),
             make_file(tmp_path / "a b.txt"), make_file(tmp_path / "it's; a+b=c#d.txt")]
    upload(member, *files)
    assert message(member, "#status") == "Uploaded 3 of 3 files."
    for file in files:
        member.find(f"#files a[href='/files/{quote(file.name)}']").click()
        # Firefox allows no "%" in the name of any download.
        name = file.name if member.is_chromium else file.name.replace("%", "_")
        assert member.downloaded(name) == file.read_bytes()


def test_files_are_listed_as_typed_and_in_natural_order(member, tmp_path):
    names = ["<img src=x>.html", "a#b?c&d+e%20.txt", "file2", "File3", "file10",
             "say \"hi\" 'there'", "{{url}}"]
    upload(member, *(make_file(tmp_path / name) for name in reversed(names)))
    assert listed_files(member) == names


@in_both_browsers
def test_the_page_asks_before_it_replaces_a_file(member, account, tmp_path):
    account.put("/files/notes.txt", b"old")  # The open page does not list this one.
    notes = make_file(tmp_path / "notes.txt")
    start_upload(member, notes, make_file(tmp_path / "other.txt"))
    assert "notes.txt" in question(member).text
    question(member).dismiss()
    wait_for_upload(member)
    assert account.get("/files/notes.txt").body == b"old"
    assert message(member, "#status") == "Kept the old notes.txt.\nUploaded 1 of 2 files."

    start_upload(member, notes)
    question(member).accept()
    wait_for_upload(member)
    assert account.get("/files/notes.txt").body == notes.read_bytes()
    assert message(member, "#status") == "Uploaded notes.txt."


def test_the_page_asks_about_a_file_that_appears_during_the_upload(member, account,
                                                                   tmp_path):
    with slow_network(member):
        start_upload(member, make_file(tmp_path / "a", 400_000))
        member.wait_for("document.querySelector('progress').value > 0")
        account.put("/files/a", b"meanwhile")
        question(member).dismiss()
    wait_for_upload(member)
    member.expect_refusal(412)
    assert account.get("/files/a").body == b"meanwhile"


def test_an_upload_shows_progress_warns_before_leaving_and_can_be_cancelled(member,
                                                                            tmp_path):
    sizes = [1, MAX_UPLOAD, 1, 1, 1]
    assert not warns_before_leaving(member)
    with slow_network(member):
        start_upload(member, *(make_file(tmp_path / f"{i + 1}.bin", size)
                               for i, size in enumerate(sizes)))
        wait_until(lambda: member.find("#current").text == "Sending 2 of 5: 2.bin"
                   and member.find("#percent").text != "0%", "file 2 is being sent")
        assert 0 < int(member.find("#percent").text.removesuffix("%")) < 100
        assert 0 < member.find("progress").get_property("value") < 1
        assert member.find("progress").is_displayed() and warns_before_leaving(member)
        member.find("#cancel").click()
        wait_for_upload(member)
    assert message(member, "#error") == "2.bin: Cancelled.\n3 more files were not sent."
    assert message(member, "#status") == "Uploaded 1 of 5 files."
    assert listed_files(member) == ["1.bin"] and not warns_before_leaving(member)


def test_a_file_that_is_too_large_is_refused_before_it_is_sent(member, site, tmp_path):
    choose(member, make_file(tmp_path / "huge.bin", MAX_UPLOAD + 1),
           make_file(tmp_path / "fits.bin", MAX_UPLOAD))
    assert message(member, "#error") == "huge.bin: A file may be at most 4 MiB."
    assert "up to 4 MiB each" in member.find("#upload label").text
    member.find("#send").click()
    wait_for_upload(member)
    assert message(member, "#error") == "huge.bin: A file may be at most 4 MiB."
    assert listed_files(member) == ["fits.bin"]
    site.wait_for_log("/files/fits.bin")
    assert "huge.bin" not in site.log()


def test_a_stored_file_is_reported_as_stored_when_the_refresh_fails(member, account,
                                                                    tmp_path):
    member.devtools("Network.enable", {})
    member.run("history.replaceState(null, '', '/files?from=')")
    member.devtools("Network.setBlockedURLs", {"urls": ["*/files?from="]})
    upload(member, make_file(tmp_path / "a.txt"))
    assert account.get("/files/a.txt").status == 200
    assert message(member, "#status") == "Uploaded a.txt."
    assert message(member, "#error").startswith("The list could not be refreshed.")
    member.console()  # It notes the blocked request.


def test_a_file_is_deleted_once_the_user_confirms(member, tmp_path):
    upload(member, make_file(tmp_path / "old notes.txt"))
    assert not member.find(".empty").is_displayed()
    member.find("#files button").click()
    question(member).accept()
    member.wait_for("document.querySelector('.empty').offsetHeight > 0")
    assert message(member, "#status") == "Deleted old notes.txt."
    member.open("files")
    assert listed_files(member) == []


def test_a_long_list_has_pages_and_shows_a_failure_far_down(member, account, site):
    before = set((site.data_dir / "uploads").iterdir())
    account.put("/files/1", b"")
    [folder] = set((site.data_dir / "uploads").iterdir()) - before
    for number in range(2, 451):
        (folder / str(number)).touch()
    member.set_width(320, 600)
    member.open("files")
    assert not member.find("[rel=prev]").is_displayed()
    member.follow("[rel=next]")
    assert member.find("#range").text == "Files 201 to 400 of 450"
    assert member.run("return document.documentElement.scrollWidth") <= 320

    (folder / "350").unlink()
    member.find("[aria-label='Delete 350']").click()
    question(member).accept()
    member.expect_refusal(404)
    assert message(member, "#error") == "350: You have no file of that name."
    assert member.run("return scrollY") > 1000
    wait_until(lambda: "350" not in listed_files(member), "the list is refreshed")
    member.follow("[rel=prev]")
    assert listed_files(member)[0] == "1"


@pytest.mark.parametrize("action", ["upload", "delete"])
def test_a_page_of_one_account_does_not_act_on_another(member, account, site, tmp_path,
                                                       action):
    other, name = site.client(), f"李 <{new_name()}>"
    other.register(name)
    for owner in account, other:
        owner.put("/files/both.txt", b"kept")
    other.put("/files/theirs.txt", b"")
    member.open("files")
    first_tab = member.browser.current_window_handle
    member.browser.switch_to.new_window("tab")
    member.submit("login", name)
    member.browser.switch_to.window(first_tab)

    if action == "upload":
        upload(member, make_file(tmp_path / "new.txt"), make_file(tmp_path / "more.txt"))
    else:
        member.find("#files button").click()
        question(member).accept()
    member.expect_refusal(409)
    assert f"logged in as {name}." in message(member, "#error")
    wait_until(lambda: listed_files(member) == ["both.txt", "theirs.txt"],
               "the page shows the other account's files, unchanged")
    assert member.find("#name").text == name
    wait_until(lambda: name in member.find("nav").text, "the navigation has the name")
    assert account.get("/files/both.txt").body == b"kept"

    upload(member, make_file(tmp_path / "now.txt"))
    assert other.get("/files/now.txt").status == 200


def test_an_upload_after_the_login_has_ended_leads_to_the_login_form(member, account,
                                                                     tmp_path):
    account.logout()
    upload(member, make_file(tmp_path / "a.txt"))
    assert message(member, "#error").startswith("a.txt: ")
    assert all("status of 403" in line for line in member.console())
    member.follow("#error a")
    member.fill_in(member.name)
    assert member.page == "files"
