"""Headless Chromium and Firefox, and a Visitor who uses the site in either.

conftest.py gives these fixtures to every test of this folder. The test's file defines
`site`, a running Server. A test that asks for `visitor` or `member` runs in Chromium, and
with @in_both_browsers in Firefox too. Both keep their back/forward cache, and can reach
only this machine.
"""

import os
import shutil
import socket

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from harness import PASSWORD, PATIENCE, new_name, wait_until

CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage",
    "--no-first-run", "--disable-background-networking", "--disable-component-update",
    "--disable-sync", "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # No DNS over HTTPS.
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.sessionhistory.max_total_viewers": 8,  # Pages in the back/forward cache.
    "browser.download.folderList": 2,  # Use browser.download.dir.
    "browser.download.alwaysOpenPanel": False,
    "media.autoplay.default": 0,
}

in_both_browsers = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])


def find_program(name):
    path = shutil.which(name)
    assert path, f"this test needs {name} on the PATH; .ci/run says how to install it"
    return path


def open_chromium(downloads, javascript=True):
    options = webdriver.ChromeOptions()
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium's sandbox refuses to run as root.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.add_experimental_option("prefs", {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
        "profile.default_content_setting_values.javascript": 1 if javascript else 2})
    service = webdriver.chrome.service.Service(find_program("chromedriver"))
    return webdriver.Chrome(service=service, options=options)


def open_firefox(downloads, closed_port):
    options = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox-esr")
    options.add_argument("-headless")
    # All but 127.0.0.1 goes to a proxy that refuses every connection.
    proxy = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1",
             "network.proxy.socks_port": closed_port,
             "network.proxy.socks5_remote_dns": True}
    folder = {"browser.download.dir": str(downloads)}
    for name, value in (FIREFOX_PREFERENCES | proxy | folder).items():
        options.set_preference(name, value)
    service = webdriver.firefox.service.Service(find_program("geckodriver"),
                                                log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Visitor:
    def __init__(self, browser, url, downloads=None):
        self.browser, self.url, self.downloads = browser, url, downloads
        self.run = browser.execute_script
        self.is_chromium = browser.name != "firefox"
        browser.implicitly_wait(PATIENCE)

    @property
    def page(self):
        return self.browser.current_url.removeprefix(self.url)

    def open(self, page):
        self.browser.get(self.url + page)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def wait_for(self, expression):
        """Waits until some JavaScript is true, in whichever page is open by then."""
        def value():
            try:
                return self.run(f"return {expression}")
            except WebDriverException:  # The browser is between two pages.
                return None
        return wait_until(value, expression)

    def leave_page_by(self, action):
        before = self.run("return performance.timeOrigin")
        action()
        self.wait_for(f"performance.timeOrigin != {before}"
                      " && document.readyState == 'complete'")

    def follow(self, selector):
        self.leave_page_by(self.find(selector).click)

    def fill_in(self, name, password=PASSWORD):
        """Fills in the open form, and sends it, with the keyboard alone."""
        self.wait_for("document.activeElement.id == 'username'")
        keys = webdriver.ActionChains(self.browser)
        self.leave_page_by(keys.send_keys(name, Keys.TAB, password, Keys.ENTER).perform)

    def submit(self, page, name, password=PASSWORD):
        self.open(page)
        self.fill_in(name, password)

    def log_out(self):
        self.follow("nav form[action='/logout'] button")

    def downloaded(self, name):
        """The bytes of the download of this name, once it is complete."""
        file = self.downloads / name
        wait_until(lambda: file.exists() and file.stat().st_size
                   and not any(self.downloads.glob("*.part")), f"{name} is saved")
        return file.read_bytes()

    def console(self):
        """The errors and warnings since the last call. Firefox's driver gives none."""
        entries = self.browser.get_log("browser") if self.is_chromium else []
        return [entry["message"] for entry in entries
                if entry["level"] in ("SEVERE", "WARNING")]

    def expect_refusal(self, status):
        """Chromium notes each 4xx reply in its console. It must hold nothing else."""
        if self.is_chromium:
            messages = wait_until(self.console, f"the browser notes a {status}")
            assert len(messages) == 1 and f"status of {status}" in messages[0], messages

    # The rest is for Chromium only.

    def devtools(self, command, arguments):
        return self.browser.execute_cdp_cmd(command, arguments)

    def set_width(self, width, height=800):
        self.devtools("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def set_scheme(self, scheme):
        self.devtools("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def chromium(downloads):
    with open_chromium(downloads) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(downloads):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # The port is ours, and nothing listens on it.
        with open_firefox(downloads, closed.getsockname()[1]) as browser:
            yield browser


@pytest.fixture
def browser_name():
    return "chromium"


@pytest.fixture
def visitor(request, site, browser_name, downloads):
    """Someone new, in a new tab. The test fails if the console shows an error."""
    browser = request.getfixturevalue(browser_name)
    first_tab = browser.current_window_handle
    browser.switch_to.new_window("tab")
    visitor = Visitor(browser, site.url, downloads)
    visitor.open("login")
    browser.delete_all_cookies()
    for file in downloads.iterdir():
        file.unlink()
    visitor.console()
    yield visitor
    errors = visitor.console()
    for tab in set(browser.window_handles) - {first_tab}:
        browser.switch_to.window(tab)
        browser.close()
    browser.switch_to.window(first_tab)
    assert errors == [], "the console must stay clean"


@pytest.fixture
def member(visitor):
    """A visitor who has registered as `member.name`, and is on the files page."""
    visitor.name = new_name().ljust(32, "W")
    visitor.submit("register", visitor.name)
    visitor.follow("main a[href='/files']")
    return visitor
