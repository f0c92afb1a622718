"""No correction vanishes."""

import io
import json
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from echoslide.core.imaging import geometry
from echoslide.core.samples import demo
from echoslide.core.samples.neck import simulate_neck

from ..imaging.test_reading import clip

MM, UM = (f"Click two points, or type the {unit} per pixel" for unit in ("mm", "µm"))


def follicles(user):
    return user.shapes("follicle") + user.shapes("uncounted")


def reads(user, text):
    user.sees(re.compile(f"^{text}"))


def set_scale(user, label, text):
    user.tool("Scale")
    user.fill(label, text)


@pytest.fixture(params=["simulated", "real"])
def polycystic(request, saved):
    if request.param == "real":
        return request.getfixturevalue("real_data") / "ovary/web_frames/images/f04616.jpg", "0.2"
    return saved(demo.ovary_scan("x", 14).pixels), "0.115"


def test_removed_follicles_and_a_mass_hold_when_the_outline_is_nudged(arrive, polycystic):
    user = arrive("pcos")
    user.open(polycystic[0])
    set_scale(user, MM, polycystic[1])
    user.sees("Polycystic ovarian morphology")
    user.click(*(outline.mean(axis=0) for outline in follicles(user)[8:]))
    reads(user, "8 follicles marked")
    seeds = geometry.resample(user.shapes("outline")[0], 8)
    user.tool("Outline")
    user.click(*seeds)
    user.drag(seeds[0], seeds[0] + 3)
    reads(user, "8 follicles marked")
    user.sees("Cannot assess")
    user.press("This is a cyst or a mass")
    user.drag(seeds[3], seeds[3] - 3)
    reads(user, "This looks like a cyst or a mass")


def test_corrections_are_there_on_the_way_back_from_another_frame_or_pane(arrive, tmp_path):
    frames = [np.pad(demo.ovary_scan("x", count).pixels[..., 0], ((0, 0), (0, 560))) for count in (14, 4)]
    (tmp_path / "clip.mp4").write_bytes(clip(frames))
    user = arrive("pcos")
    user.open(tmp_path / "clip.mp4")
    fewer = f"{len(follicles(user)) - 1} follicles marked"
    user.click(follicles(user)[0].mean(axis=0))
    reads(user, fewer)
    for key, text in (("ArrowRight", "4 follicles marked"), ("ArrowLeft", fewer)):
        user.page.get_by_role("slider", name="Frame").press(key)
        user.press("Use this frame")
        reads(user, text)
    for pane in ("Left pane", "Whole screen"):
        user.choose("Pane", pane)
        reads(user, fewer)
    user.choose("Pane", "Right pane")
    user.sees("The image is blank")
    reads(user, fewer)


def test_a_thyroid_scale_holds_in_a_pane(arrive, saved):
    user = arrive("thyroid")
    user.open(saved(simulate_neck(1, 0).grey))
    set_scale(user, MM, "0,15")
    user.sees("Scale: 0.15 mm per pixel")
    user.choose("Pane", "Left pane")
    user.sees("Scale: 0.15 mm per pixel")
    set_scale(user, MM, "0")
    user.reads("above zero")
    user.press("Clear the scale that was set")
    user.sees("This picture has no scale")


@pytest.fixture(params=["simulated", "real"])
def field(request, saved):
    if request.param == "real":
        return request.getfixturevalue("real_data") / "histology/midesec_fields/images/P0_10.webp"
    return saved(demo.field_scan("x", 5).pixels[:600, :800])


def test_rejections_hold_through_the_other_detector_and_another_scale(arrive, field):
    user = arrive("histopathology")
    user.open(field)
    user.fill(UM, "0.25")
    user.choose("Detector", "IMFRCNN")
    expect(user.metric("Green boxes")).not_to_have_text("0")
    for _ in user.shapes("mitotic"):
        user.press("Reject")
    expect(user.metric("Green boxes")).to_have_text("0")
    for detector in ("Fast detector", "IMFRCNN"):
        user.choose("Detector", detector)
    expect(user.metric("Green boxes")).to_have_text("0")
    for scale in ("0.3", "0.25"):
        set_scale(user, UM, scale)
        user.sees(f"Scale: {scale} µm per pixel")
    expect(user.metric("Green boxes")).to_have_text("0")


def test_typed_values_can_be_cleared_undone_and_refused(arrive):
    user = arrive("pcos")
    user.sample("Simulated ovary, few follicles")
    user.press("Whole ovary", "tab")
    count = "First ovary: follicles of 2 to 9 mm"
    for label, text in ((count, "25"), ("Length, mm", "30,5")):
        user.fill(label, text)
    user.sees("25 follicles in the ovary meet")
    expect(user.box("Length, mm")).to_have_value("30.5")
    user.fill(count, "many")
    user.reads("is not a number")
    expect(user.box(count)).to_have_value("25")
    for label in ("Length, mm", count):
        user.fill(label, "")
    user.sees("Cannot assess")
    user.press("Undo")
    expect(user.box(count)).to_have_value("25")
    user.press("Redo")
    expect(user.box(count)).to_have_value("")
    user.press("History", "tab")
    user.fill("Years since menarche", "3")
    user.fill("Years since menarche", "")
    codes = {value["code"] for value in json.loads(user.export("JSON"))["values"]}
    assert "follicles" in codes
    assert not codes & {"whole_count", "length", "years_since_menarche"}


def test_a_value_that_is_still_being_typed_is_signed_with_the_rest(arrive):
    user = arrive("pcos")
    user.sample("Simulated ovary, few follicles")
    user.box("Patient's ID").fill("typed-1")
    user.press("Note and log", "tab")
    user.box("Note for the report").fill("Not yet entered")
    user.sign()
    user.sees("Saved as case")
    exported = json.loads(user.export("JSON"))
    assert (exported["note"], bool(exported["reviewed_by"])) == ("Not yet entered", True)
    expect(user.box("Patient's ID")).to_have_value("typed-1")


@pytest.mark.parametrize(("typed", "message"), [("2o", "was not taken"), ("25", "changed the conclusion")])
def test_the_click_that_enters_a_number_signs_nothing_unseen(arrive, typed, message):
    user = arrive("pcos")
    user.sample("Simulated ovary, few follicles")
    user.press("Whole ovary", "tab")
    user.box("First ovary: follicles of 2 to 9 mm").fill(typed)
    user.sign()
    user.reads(message)
    expect(user.page.get_by_text("Signed", exact=True)).to_have_count(0)
    user.sign()
    user.sees("Saved as case")


def test_a_picture_counts_once_it_has_a_role_and_can_be_removed(arrive, saved):
    user = arrive("pcos")
    user.sample("Simulated ovary, many follicles")
    user.add(saved(demo.ovary_scan("x", 4).pixels, "second.png"))
    user.sees("Picture 2 is not counted")
    user.sign()
    user.sees("cannot be signed yet")
    user.press("Other", "radio")
    user.sees("Polycystic ovarian morphology")
    user.picture(1)
    user.press("Remove")
    user.shown("second.png")
    user.sees("Cannot assess")
    user.press("Undo")
    user.shown("Simulated ovary, many follicles")
    user.sees("Polycystic ovarian morphology")


def test_a_box_over_text_keeps_its_corners_and_its_picture(arrive, saved):
    user = arrive("thyroid")
    grey = np.maximum(simulate_neck(1, 0).grey, 30)
    user.open(saved(grey, "a.png"), saved(grey[::-1], "b.png"))
    user.tool("Hide text")
    user.click((20, 20), (120, 50), (300, 20), (400, 50), (20, 280), (120, 310))
    user.click((120, 50), button="right")
    user.drag((400, 50), (420, 70))
    user.picture(2)
    assert user.shapes("hidden") == []
    user.press("Remove")
    user.press("Export")
    user.sees("Scan, as it will go out")
    user.page.get_by_text("Identifiers in exports").click()  # so that nothing but the boxes is blanked
    user.page.keyboard.press("Escape")
    user.idle()
    overlay = np.asarray(Image.open(io.BytesIO(user.export("Overlay"))))
    boxes = (np.s_[23:48, 23:118], np.s_[23:68, 303:418], np.s_[283:308, 23:118], np.s_[100:250, :])
    assert [bool(overlay[box].all()) for box in boxes] == [True, False, False, True]
    assert [bool(overlay[box].any()) for box in boxes] == [True, False, False, True]


def test_a_double_click_is_one_press(arrive, saved):
    user = arrive("thyroid")
    user.open(*(saved(simulate_neck(person, 0).grey, f"{person}.png") for person in (1, 2, 3)))
    remove = user.page.get_by_role("button", name="Remove").filter(visible=True)
    remove.hover()
    for count in (1, 2):  # slowly, so that the next picture's button is there for the second
        user.page.mouse.down(click_count=count)
        user.page.mouse.up(click_count=count)
        user.idle()
        remove.hover()
    expect(user.page.locator(".filmstrip button")).to_have_count(2)
