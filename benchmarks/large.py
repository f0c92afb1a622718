"""Large cases against usual ones: 60 fields against six, and 500 decisions against one."""

import functools
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from echoslide.core.histology.case import HistologyCase
from echoslide.core.imaging.read import read_file
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.ovary.case import Case, Picture
from echoslide.core.records import cases
from echoslide.core.records.store import Store
from echoslide.core.records.users import User as Account
from echoslide.core.review.edits import SetNote
from echoslide.core.review.study import Study
from echoslide.core.training.datasets import data as sets
from tests.browser.driver import Server, User, launch

from . import browser, clock, inputs
from .pages import repeated


def fields(root: Path, count: int) -> HistologyCase:
    """Those beyond the test set's are its fields again, turned."""
    paths, case = list(sets.rows(root, "histology/mitos14_fields", "test").path), HistologyCase()
    scale = Scale.square(inputs.UM_PER_PX / 1000, "a typed value")
    for number in range(count):
        pixels = np.rot90(sets.rgb(paths[number % len(paths)]), number // len(paths)).copy()
        case = case.added(Scan(f"field {number + 1}", pixels, scale), opening=True)
    return case


def corrected(root: Path, decisions: int) -> Case:
    """Follicles are removed and put back, over and over."""
    scan = replace(read_file(inputs.ovaries(root, 1)[0]), name="ovary")
    case = Case().added(Picture.read(scan), opening=True)
    middle = case.sections[1].outline.mean(axis=0)  # type: ignore[union-attr]
    for _ in range(decisions):
        case = case.decided(*case.follicle_clicked(case.pictures[1], middle))
    return case


def _reopened(user: Any, title: str, first: str) -> float:
    def reopen() -> None:
        user.page.get_by_role("button", name="Reopen").click()
        browser.wait_for_picture(user, first)

    user.go("Cases")
    user.fill("Search", title)
    seconds = clock.once(reopen)
    user.idle()
    return seconds


def measure(data: Path, scratch: Path) -> clock.Rows:
    yield ["Action", "Usual", "Large", "Ratio"]
    made: dict[str, Study] = {"warming": fields(data, 1), "few": fields(data, 6), "sixty": fields(data, 60)}
    made |= {"fresh": corrected(data, 1), "worked": corrected(data, 501)}
    for title, case in made.items():
        cases.save(Store.at(), case.decided(SetNote(title)), Account.local())
    found: dict[str, list[float]] = {}
    with sync_playwright() as playwright, Server(scratch) as server:
        user: Any = User(launch(playwright), server).visit("cases")
        _reopened(user, "warming", "field 1")  # loads the libraries
        rounds = [[_reopened(user, title, "field 1") for title in ("few", "sixty")] for _ in range(5)]
        found["Reopen 6 or 60 fields, to the first picture"] = np.median(rounds, axis=0).tolist()
        for title in ("few", "sixty"):
            _reopened(user, title, "field 1")
            user.stage.focus()
            keys = repeated(user, "seen", functools.partial(_key, user))
            found.setdefault("A review key, with 6 or 60 fields", []).append(keys)
        megabytes = psutil.Process(server.process.pid).memory_info().rss / 2**20
        for title in ("fresh", "worked"):
            _reopened(user, title, "ovary")
            clicks = repeated(user, "seen", functools.partial(_click, user, user.shapes("outline")[0].mean(axis=0)))
            found.setdefault("A follicle click, after 1 or 501 decisions", []).append(clicks)
    for action, (usual, large) in found.items():
        yield [action, clock.text(usual), clock.text(large), f"{large / usual:.1f}x"]
    yield ["The server's memory, after the fields", "", f"{megabytes:.0f} MB", ""]


def _key(user: Any, odd: int) -> None:
    user.page.keyboard.press("az"[odd])


def _click(user: Any, point: np.ndarray, _odd: int) -> None:
    user.page.mouse.click(*user.place(point))
