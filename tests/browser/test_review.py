"""The review of a case's candidates."""

import re

import pytest
from playwright.sync_api import expect

from echoslide.core.samples import demo


@pytest.fixture
def user(arrive, saved):
    user = arrive("histopathology")
    user.open(*(saved(demo.field_scan("x", count).pixels, f"{count}.png") for count in (2, 0, 5)))
    user.fill("Click two points, or type the µm per pixel", "0.25")
    return user


def keys(user, text):
    for key in text:
        user.page.keyboard.press(key)
    user.idle()


def verdicts(user):
    return [item["accepted"] for item in user.data("gallery")["items"]]


def test_keys_go_through_all_fields_best_first_and_stop_at_the_end(user):
    keys(user, "g")
    items = user.data("gallery")["items"]
    assert {item["picture"] for item in items} >= {1, 3}
    assert [item["label"] for item in items] == sorted((item["label"] for item in items), reverse=True)
    keys(user, "a" * len(items) + "rr")
    assert verdicts(user) == [True] * len(items)
    expect(user.metric("Accepted")).to_have_text(str(len(items)))
    keys(user, "zr")
    assert verdicts(user) == [True] * (len(items) - 1) + [False]


def test_clicks_decide_in_the_grid_and_the_rest_go_in_one_step(user):
    user.tool("Grid")
    expect(user.stage).to_be_hidden()
    user.page.get_by_role("button", name="A mitosis", exact=True).nth(2).click()
    user.sees("Per mm²: at least")
    user.page.get_by_role("slider", name="Threshold").press("End")
    user.idle()
    green = [item["mitotic"] for item in user.data("gallery")["items"]]
    user.page.get_by_role("button", name=re.compile("^Reject (the rest|[0-9]+ unlikely)")).first.click()
    user.idle()
    assert [accepted is False for accepted in verdicts(user)] == [not is_green for is_green in green]
    assert False in verdicts(user)
    keys(user, "z")
    assert set(verdicts(user)) == {True, None}


def test_a_key_after_a_click_in_the_grid_decides_the_next_tile(user):
    user.tool("Grid")
    user.page.get_by_role("button", name="A mitosis", exact=True).nth(2).click()
    user.idle()
    keys(user, "r")
    assert verdicts(user)[:4] == [None, None, True, False]


def test_one_key_shows_a_candidate_in_its_own_field(user):
    keys(user, "g")
    index = [item["picture"] for item in user.data("gallery")["items"]].index(3)
    user.page.locator(".close-up").nth(index).click()
    keys(user, "g")
    expect(user.stage).to_be_visible()
    assert (user.data("name"), user.data("gallery")["current"]) == ("5.png", index)


def test_the_keys_work_after_any_other_control(user):
    keys(user, "g")
    controls = [
        lambda: user.page.get_by_text("The counted tissue is invasive tumour").click(),
        lambda: user.page.get_by_role("slider", name="Threshold").press("ArrowLeft"),
        lambda: user.choose("Detector", "Fast detector"),
    ]
    for done, use in enumerate(controls, 1):
        use()
        user.idle()
        keys(user, "a")
        expect(user.metric("Accepted")).to_have_text(str(done))


def test_a_doubtful_scale_is_asked_about_and_a_correction_is_offered_to_all(user):
    user.tool("Scale")
    user.fill("Click two points, or type the µm per pixel", "0.06")
    user.sees("Field 1 is not counted: its nuclei suggest")
    user.press("0.06 µm per pixel is right: count this field")
    user.tool("Scale")
    user.fill("Click two points, or type the µm per pixel", "0.23")
    user.sees("differs from that of 2 fields")
    user.press("Give them all 0.23 µm per pixel")
    user.picture(3)
    user.sees("Scale: 0.23 µm per pixel")
