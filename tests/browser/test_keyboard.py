"""Whole jobs with no pointer."""

import numpy as np
import pytest
from playwright.sync_api import expect

from echoslide.core.samples.neck import simulate_neck


def tab_to(user, target):
    for _ in range(120):
        if target.evaluate("element => element.matches(':focus')"):
            return
        user.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reached {target}")


def keys(user, *names):
    for name in names:
        user.page.keyboard.press(name)
    user.idle()


def use(user, name, role="button", key="Enter"):
    tab_to(user, user.page.get_by_role(role, name=name).filter(visible=True).last)
    keys(user, key)


def aim_at(user, point):
    """From the middle of the fitted picture."""
    tab_to(user, user.stage)
    keys(user, "f", "ArrowLeft", "ArrowRight")
    middle = (np.array([user.data("width"), user.data("height")]) - 1) / 2
    for distance, ways in zip(
        np.subtract(user.place(point), user.place(middle)), (("Left", "Right"), ("Up", "Down")), strict=True
    ):
        long, short = divmod(round(abs(distance) / 3), 8)
        keys(user, *[arrow := f"Arrow{ways[int(distance > 0)]}"] * long, *[f"Shift+{arrow}"] * short)


def test_from_a_sample_through_a_correction_to_a_signed_report(arrive):
    user = arrive()
    use(user, "Open PCOS", "link")
    use(user, "Try a sample")
    user.page.get_by_role("menuitem", name="many follicles").wait_for()
    keys(user, "ArrowDown", "Home", "Enter")
    user.shown("Simulated ovary, many follicles")
    aim_at(user, user.shapes("follicle")[0].mean(axis=0))
    keys(user, "Enter")
    user.sees("13 follicles marked")
    use(user, "Sign")
    if user.box(label := "Your name, as it should stand under reports").count():
        user.fill(label, "Dr First")
    expect(user.page.get_by_text("Signed", exact=True)).to_be_visible()
    assert user.download(lambda: use(user, "Report")).read_bytes().startswith(b"%PDF")


def test_a_seed_is_placed_selected_and_deleted(arrive, saved):
    user = arrive("thyroid")
    user.open(saved(simulate_neck(1, 0).grey))
    aim_at(user, (120, 260))
    keys(user, "Enter")
    (seed,) = user.data("handles")
    assert (seed["x"], seed["y"]) == pytest.approx((120, 260), abs=1.5)
    keys(user, "Enter", "Delete")
    assert user.data("handles") == []
