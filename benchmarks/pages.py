"""From an action in Chromium to the redrawn screen, on usual inputs and on ones with ten times the pixels."""

import functools
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, User, launch

from . import browser, clock, inputs

Timings = Iterator[tuple[str, float]]


def repeated(user: Any, state: str, act: Callable[[int], object], turns: int = 15) -> float:
    """`act` is told whether the turn is odd, so that it can take back the one before."""
    return float(np.median([browser.answer_seconds(user, state, functools.partial(act, n % 2)) for n in range(turns)]))


def _pressed(user: Any, button: str, state: str, turns: int = 1) -> float:
    return repeated(
        user,
        state,
        lambda _: user.page.get_by_role("button", name=button, exact=True).filter(visible=True).click(),
        turns,
    )


def _copies(path: Path, count: int) -> list[Path]:
    return [Path(shutil.copy(path, path.with_stem(f"{path.stem} {number}"))) for number in range(count)]


def _upload_seconds(user: Any, *paths: Path) -> float:
    """To the first picture of a new case."""

    def upload() -> None:
        user.upload(*paths)
        browser.wait_for_picture(user, paths[0].name)

    user.new_case()
    seconds = clock.once(upload)
    user.idle()
    return seconds


def _usual_upload_seconds(user: Any, path: Path) -> float:
    """The first warms the caches, and is left out."""
    return float(np.median([_upload_seconds(user, copy) for copy in _copies(path, 5)][1:]))


def _pcos(user: Any, given: inputs.Sized) -> Timings:
    user.go("PCOS")
    yield "PCOS: upload to the result", _usual_upload_seconds(user, given.ovary)
    middle = user.shapes("outline")[0].mean(axis=0)
    toggle = functools.partial(repeated, user, "seen", lambda _: user.page.mouse.click(*user.place(middle)))
    yield "PCOS: add or remove a follicle", toggle()
    yield "PCOS: the first save, once", _pressed(user, "Save", "Saved as case")
    yield "PCOS: the first PDF, once", _pressed(user, "Report", r"report\.pdf")
    user.press("History", "tab")
    yield "PCOS: add or remove a follicle, with the history open", toggle()
    yield "PCOS: upload a sweep to its count, once", _upload_seconds(user, given.sweep)
    middle = np.mean(user.viewer.evaluate("root => root.viewer.player.current.shapes[1].points"), axis=0)
    yield "PCOS: add or remove a follicle of a sweep", toggle()
    yield "PCOS: upload 30 scans, to the first result, once", _upload_seconds(user, *_copies(given.ovary, 30))
    yield "PCOS: the next scan", _pressed(user, "Next scan", "name", 9)


def _thyroid(user: Any, given: inputs.Sized) -> Timings:
    user.go("Thyroid")
    yield "Thyroid: upload to the scan", _usual_upload_seconds(user, given.neck)
    user.click(*given.clicks)
    yield "Thyroid: drag a seed", _dragging(user)
    user.press("Identity", "tab")
    yield "Thyroid: the first search, once", _pressed(user, "Search the registry", "Nobody is enrolled")
    user.press("Back to the case")


def _dragging(user: Any) -> float:
    return repeated(user, "seen", lambda odd: browser.drag_a_seed(user, (1 - 2 * odd) * user.data("width") / 70))


def _histopathology(user: Any, given: inputs.Sized) -> Timings:
    press = user.page.keyboard.press
    user.go("Histopathology")
    user.open(given.field)
    user.page.get_by_label("Click two points").fill(str(inputs.UM_PER_PX))
    yield "Histopathology: the scale to the result, once", repeated(user, "gallery", lambda _: press("Enter"), 1)
    user.page.get_by_role("slider", name="Threshold").focus()
    yield (
        "Histopathology: the threshold slider",
        repeated(user, "Green boxes[0-9]+", lambda odd: press(("Home", "End")[odd])),
    )
    user.stage.focus()
    yield "Histopathology: a review key", repeated(user, "seen", lambda odd: press("az"[odd]))
    score = user.page.get_by_role("tab", name="Benign or malignant")
    yield "Histopathology: the tissue score, once", repeated(user, "A score from 0", lambda _: score.click(), 1)


def _slide(user: Any, name: str) -> Timings:
    def open_slide() -> None:
        user.page.get_by_role("option", name=name).click()
        browser.wait_for_picture(user, name)

    user.go("Whole slides")
    user.page.get_by_role("combobox", name="Or open one").click()
    yield "Slide: the first view, once", clock.once(open_slide)
    yield "Slide: a frame of zoom and pan with 10,000 marks", np.median(np.diff(browser.frame_times_ms(user))) / 1000
    user.page.get_by_role("button", name="Analyse the slide").click()
    user.sees("% done")
    user.go("Thyroid")
    yield "Thyroid: drag a seed while a slide is analysed", _dragging(user)


def _column(chromium: Any, data: Path, scratch: Path, times: int) -> dict[str, str]:
    (slides := scratch / "slides").mkdir(parents=True)
    given, slide = inputs.sized(data, scratch, times), inputs.slide(data, slides, 30 * times)
    with Server(scratch, ["--slides", slides]) as server:
        user, found, peak = User(chromium, server).visit(), {}, 0
        for job in (_pcos(user, given), _thyroid(user, given), _histopathology(user, given), _slide(user, slide.name)):
            for title, seconds in job:
                found[title] = clock.text(seconds)
                peak = max(peak, psutil.Process(server.process.pid).memory_info().rss)
        user.context.close()
    return found | {"The server's most memory after any of these": f"{peak / 2**20:.0f} MB"}


def measure(data: Path, scratch: Path) -> clock.Rows:
    yield ["Action", "Usual", "10x"]
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        with Server(scratch, script="benchmarks/empty_fragment.py") as server:
            user = User(chromium, server)
            user.page.goto(server.url)
            user.sees("Counted")
            yield ["An empty Streamlit fragment", clock.text(_pressed(user, "Count", "Counted [0-9]+", 15)), ""]
            user.context.close()
        usual, large = (_column(chromium, data, scratch / str(times), times) for times in (1, 10))
    yield from ([title, text, large[title]] for title, text in usual.items())
