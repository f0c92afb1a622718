"""A real server and a real Chromium, driven as a user would."""

import copy
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from echoslide.pages.workbench.actions import GLANCE_SECONDS

ROOT = Path(__file__).parents[2]
expect.set_options(timeout=30_000)

WORKING = re.compile("^Working on |^Reading: |^Uploading: ")
WATCHED = """
import sys
def watch(event, arguments):
    lookup = event == "socket.getaddrinfo" and arguments
    place = arguments[1] if event in ("socket.connect", "socket.sendto") else lookup
    if isinstance(place, tuple) and place[0] not in (None, "127.0.0.1", b"127.0.0.1", "localhost"):
        raise PermissionError(print("OTHER HOST", place[0], file=sys.stderr, flush=True))
sys.addaudithook(watch)
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """Started by `streamlit run` or, given options, by the command. Any use of another host goes into its log."""

    def __init__(self, home, options=None, cwd=ROOT, env=None, port=None, script="app.py", prelude=""):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = Path(home) / f"server-{self.port}.log"
        if options is None:
            module, arguments = "streamlit.web.cli", ["run", script, f"--server.port={self.port}"]
        else:
            module, arguments = "echoslide.core.cli.main", ["serve", *options, f"--port={self.port}"]
        command = [sys.executable, "-c", f"{WATCHED}\n{prelude}\nfrom {module} import main\nmain()", *arguments]
        env = os.environ | {"ECHOSLIDE_HOME": f"{home}/records", "STREAMLIT_SERVER_HEADLESS": "true"} | (env or {})
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=cwd, env=env | {"PYTHONPATH": str(ROOT)}, stdout=log, stderr=log
            )
        for _ in range(600):
            assert self.process.poll() is None, self.log.read_text()
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health").close()
                return
            except OSError:
                time.sleep(0.1)
        self.stop()
        raise TimeoutError(self.log.read_text())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        text = self.log.read_text()
        assert not any(sign in text for sign in ("Traceback", "OTHER HOST", "Zoë")), text

    def stop(self):
        self.process.terminate()
        self.process.wait(30)


def launch(playwright):
    """Chromium from `CHROMIUM` or the PATH, or else Playwright's own."""
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(
        executable_path=found, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    )


class User:
    def __init__(self, browser, server, width=1280, height=720, **options):
        self.server = server
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.requests, self.errors = [], []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self._open_tab()

    def _open_tab(self):
        self.page = self.context.new_page()
        self.page.set_default_timeout(30_000)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.viewer, self.stage = self.page.locator(".viewer"), self.page.locator("canvas.stage")

    def another_tab(self):
        """At the same address."""
        other = copy.copy(self)
        other._open_tab()
        return other.visit(self.page.url.removeprefix(f"{self.server.url}/"))

    def visit(self, path=""):
        self.page.goto(f"{self.server.url}/{path}")
        self.sees("not a medical device")
        self.idle()
        return self

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
        expect(self.page.get_by_role("heading", name=title, exact=True)).to_be_attached()
        self.idle()

    def idle(self):
        """Until Streamlit has been at rest for a moment."""
        self.page.wait_for_timeout(100)
        for _ in range(2):
            expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
            expect(self.page.locator('.viewer[aria-busy="true"]')).to_have_count(0)
            expect(self.page.get_by_text(WORKING)).to_have_count(0, timeout=120_000)
            self.page.wait_for_timeout(100)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def reads(self, text):
        """Takes as long as a person would. A press that comes sooner counts as made before the text was there."""
        self.sees(text)
        self.page.wait_for_timeout(1000 * GLANCE_SECONDS)

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).filter(visible=True).last.click()
        self.idle()

    def sign(self):
        """A lone user is asked her name the first time."""
        self.press("Sign")
        if self.box(label := "Your name, as it should stand under reports").count():
            self.fill(label, "Dr First")

    def box(self, label):
        return self.page.locator("input, textarea").and_(self.page.get_by_label(label, exact=True)).first

    def fill(self, label, text):
        self.box(label).fill(text)
        self.box(label).press("Control+Enter" if label.startswith("Note") else "Enter")
        self.idle()

    def new_case(self):
        if self.page.get_by_role("button", name="New case", exact=True).count():
            self.press("New case")

    def tool(self, name):
        self.press(name, "radio")

    def picture(self, number):
        self.page.locator(".filmstrip button", has_text=re.compile(rf"^{number}\. ")).click()
        self.idle()

    def add(self, *paths):
        self.upload(*paths)
        self.shown(Path(paths[0]).name)

    def export(self, title):
        self.press("Export")
        content = self.download(lambda: self.press(title)).read_bytes()
        self.page.keyboard.press("Escape")
        self.idle()
        return content

    def sample(self, name):
        self.new_case()
        self.page.get_by_role("button", name="Try a sample").click()
        self.page.get_by_role("menuitem", name=name).click()
        self.shown(name)

    def upload(self, *paths):
        self.page.locator("input[type=file]").first.set_input_files([str(path) for path in paths])

    def open(self, *paths):
        self.new_case()
        self.add(*paths)

    def shown(self, name):
        expect(self.stage).to_be_visible()
        for _ in range(600):
            if self.data("name") == name:
                return self.idle()
            self.page.wait_for_timeout(100)
        raise TimeoutError(name)

    def data(self, field):
        """What the server last gave the viewer."""
        return self.viewer.evaluate("(root, field) => root.viewer.data[field]", field)

    def shapes(self, style):
        return [np.array(shape["points"]) for shape in self.data("shapes") if shape["style"] == style]

    def place(self, point):
        """Where an image point is on the page while the image is fitted, worked out apart from the viewer."""
        self.stage.scroll_into_view_if_needed()
        box, size = self.stage.bounding_box(), np.array([self.data("width"), self.data("height")])
        frame = np.array([box["width"], box["height"]])
        return ((box["x"], box["y"]) + frame / 2 + (np.add(point, 0.5) - size / 2) * (frame / size).min()).tolist()

    def click(self, *points, **options):
        for place in [self.place(point) for point in points]:
            self.page.mouse.click(*place, **options)
        self.idle()

    def drag(self, start, end):
        self.page.mouse.move(*self.place(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.place(end), steps=4)
        self.page.mouse.up()
        self.idle()

    def download(self, start):
        with self.page.expect_download() as arriving:
            start()
        self.idle()
        return arriving.value.path()

    def choose(self, label, option):
        (box := self.page.get_by_role("combobox", name=label)).scroll_into_view_if_needed()
        self.page.wait_for_timeout(50)  # a list that is open when the scroll is reported closes again
        box.click()
        self.press(option, "option")

    def metric(self, label):
        return self.page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue").first
