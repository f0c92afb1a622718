"""Twenty browsers on the three tools for twenty minutes. Each clicks about every five seconds, all at once."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, User, launch

from . import clock, inputs
from .browser import WATCH

_BROWSERS, _SECONDS, _ROUND_SECONDS = 20, 1200, 5
_PAGES = ("pcos", "histopathology", "thyroid")


def measure(data: Path, scratch: Path) -> clock.Rows:
    ((grey, points),), ovary = inputs.nodules(data, 1), inputs.ovaries(data, 1)[0]
    pictures = [
        ovary.read_bytes(),
        inputs.fields(data, scratch, 1)[0].read_bytes(),
        inputs.saved(grey, scratch / "n.png").read_bytes(),
    ]
    names, places = {}, {}

    def open_scan(user: Any, number: int, turn: int) -> None:
        (path := scratch / f"user {number} scan {turn}").write_bytes(pictures[number % 3])
        user.open(path)
        if number % 3 == 1:
            user.fill("Click two points, or type the µm per pixel", str(inputs.UM_PER_PX))
            user.sees("Per mm²")
        elif number % 3 == 2:
            user.click(*points)
        names[number] = path.name
        places[number] = user.place(user.shapes("outline")[0].mean(axis=0) if number % 3 == 0 else points[0])

    def act(user: Any, number: int, turn: int) -> None:
        if number % 3 == 0:
            user.page.mouse.click(*places[number])
            return
        user.stage.focus()
        if number % 3 == 1:
            user.page.keyboard.press("ar"[turn % 2])
        elif turn % 2:
            user.page.mouse.click(places[number][0] + 25, places[number][1])
        else:
            user.page.keyboard.press("z")

    with sync_playwright() as playwright, Server(scratch) as server:
        browser, times, memory, wrong = launch(playwright), [], [], 0
        users = [User(browser, server, 1100, 800).visit(_PAGES[number % 3]) for number in range(_BROWSERS)]
        for number, user in enumerate(users):
            open_scan(user, number, 0)
        end, turn = time.monotonic() + _SECONDS, 0
        while (start := time.monotonic()) < end:
            turn += 1
            for number, user in enumerate(users):  # none waits for its answer, so the server has several in hand
                user.page.evaluate(WATCH, "seen")
                act(user, number, turn)
            for number, user in enumerate(users):
                times.append(user.page.evaluate("window.answered") / 1000)
                wrong += user.data("name") != names[number]
            if turn % 2 == 0:
                open_scan(users[turn // 2 % _BROWSERS], turn // 2 % _BROWSERS, turn)
            memory.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
            time.sleep(max(start + _ROUND_SECONDS - time.monotonic(), 0))
        errors = sum(len(user.errors) + user.page.get_by_test_id("stException").count() for user in users)
    yield [
        "Clicks",
        "Median",
        "95th percentile",
        "Errors",
        "Another's case seen",
        "Server memory, by fifths of the run",
    ]
    fifths = ", ".join(f"{part.mean():.0f}" for part in np.array_split(np.array(memory), 5))
    yield [str(len(times)), *map(clock.text, np.percentile(times, (50, 95))), str(errors), str(wrong), f"{fifths} MB"]
