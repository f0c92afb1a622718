"""A whole PCOS examination: sweeps, sides, calipers, taps and depth ticks."""

import numpy as np
from playwright.sync_api import expect

from echoslide.core.samples import demo

from .. import examples
from ..imaging.test_reading import dicom


def playing(user):
    return user.viewer.evaluate("root => root.viewer.player.current")


def follicle(user, label):
    return next((shape for shape in playing(user)["shapes"] if shape["label"] == label), None)


def test_a_sweep_plays_with_no_server_and_is_corrected_once_for_the_clip(arrive):
    user = arrive("pcos")
    user.sample("Simulated sweep through an ovary")
    user.sees("23 follicles of 2 to 9 mm in the whole ovary")
    user.page.wait_for_function(
        "root => [...root.viewer.player.images.values()].every(i => i.complete)", arg=user.viewer.element_handle()
    )
    start, asked, seen = playing(user)["frame"], len(user.requests), user.data("seen")
    user.press("Play")
    expect(user.page.locator(".player output")).not_to_have_text(f"Frame {start + 1}")
    user.press("Pause")
    user.page.get_by_role("slider", name="Frame").fill(str(start))
    assert (playing(user)["frame"], len(user.requests), user.data("seen")) == (start, asked, seen)

    largest = max(playing(user)["shapes"][1:], key=lambda shape: np.ptp(shape["points"]))
    centre = np.mean(largest["points"], axis=0)
    user.page.keyboard.press(".")
    assert follicle(user, largest["label"])["colour"] == largest["colour"]
    user.tool("Split")
    user.click(centre)
    user.sees("24 follicles marked")
    user.tool("Join")
    user.click(centre)
    user.page.keyboard.press(",")
    user.click(centre)
    user.sees("23 follicles marked")
    user.tool("Add or remove")
    user.click(centre)
    user.page.keyboard.press(".")
    assert follicle(user, largest["label"]) is None
    user.press("Confirm the count")
    user.sees("22 follicles in the ovary meet")


def test_loose_files_are_asked_about_once_and_give_a_volume_from_calipers(arrive, saved):
    user, pixels = arrive("pcos"), demo.ovary_scan("x", 4).pixels
    user.open(saved(pixels, "long.png"), saved(pixels[:, ::-1], "across.png"))
    user.sees("No polycystic pattern seen")
    expect(user.page.get_by_role("button", name="All are 2 to 9 mm")).to_have_count(0)
    user.press("Yes: one case")
    user.sees("2. Which ovary?")
    user.idle()
    for number in (1, 2):
        user.picture(number)
        user.press("Right", "radio")
        user.tool("Scale")
        user.fill("Click two points, or type the mm per pixel", "0.16")
    user.press("2nd", "radio")
    user.sees("a cyst or a tumour would give that too")
    user.tool("Calipers")
    first, second = ((handle["x"], handle["y"]) for handle in user.data("handles"))
    user.drag(first, (np.array(first) + 7 * np.array(second)) / 8)
    user.sees("one section cannot clear an ovary")
    user.press("Undo")
    user.press("It holds none: use its volume")
    user.sees("Polycystic ovarian morphology")


def test_the_pictures_of_a_dicom_study_are_one_case_with_their_sides(arrive, tmp_path):
    for name, count, study, side in (("a", 4, "1.2.3", "L"), ("b", 4, "1.2.4", "L"), ("c", 14, "1.2.3", "R")):
        grey = examples.ovary_scan(count).pixels[..., 0]
        (tmp_path / name).write_bytes(dicom(grey, StudyInstanceUID=study, PatientID=study, ImageLaterality=side))
    user = arrive("pcos")
    user.open(*(tmp_path / name for name in "abc"))
    user.sees("1 of 2")
    expect(user.page.locator(".filmstrip button")).to_have_text(["1. Left ovary", "2. Right ovary"])
    expect(user.page.get_by_text("Are these of one patient?")).to_have_count(0)


def test_the_other_ovary_of_one_picture_is_tapped(arrive, saved):
    user, many, few = arrive("pcos"), examples.ovary_scan().pixels, examples.ovary_scan(4).pixels
    user.open(saved(np.hstack([many, few[:, ::-1]]), "both.png"))
    user.tool("Tap")
    user.click((420, 130))
    user.sees("4 follicles marked")
    user.press("Both ovaries are here")
    user.click((140, 130))
    user.sees("14 follicles marked")
    user.sees("2. Other ovary")


def test_depth_ticks_give_the_scale_once_she_says_their_spacing(arrive, saved):
    user, pixels = arrive("pcos"), np.pad(demo.ovary_scan("x", 14).pixels, ((0, 0), (0, 60), (0, 0)))
    for row in range(20, 540, 40):
        pixels[row : row + 2, 596:602] = 255
    user.open(saved(pixels, "ticks.png"))
    user.press("Take the scale from its depth ticks")
    assert len(user.shapes("window")) == 13
    user.press("5 mm")
    user.sees("Scale: 0.125 mm per pixel, from depth ticks 5 mm apart")
