import pytest
from playwright.sync_api import expect

from echoslide.core.imaging import geometry
from echoslide.core.samples import demo

from .driver import Server


def test_pcos_from_upload_to_the_syndrome(arrive, saved, tmp_path):
    user = arrive()
    user.go("PCOS")
    user.open(saved(demo.ovary_scan("x", 14).pixels))
    user.sees("14 follicles marked")
    user.sees("Cannot assess")
    user.sees("leans polycystic")
    user.press("All are 2 to 9 mm")
    user.sees("Polycystic ovarian morphology")
    user.click(user.shapes("follicle")[0].mean(axis=0))
    user.sees("13 follicles marked")

    user.press("Scale", "radio")
    user.click((100, 500), (300, 500))
    user.fill("Distance between the two points, mm", "23")
    user.sees("from two clicks 23 mm apart")
    assert user.data("mmPerPx") == pytest.approx([0.115, 0.115], rel=0.005)
    user.press("History", "tab")
    user.page.get_by_role("radiogroup", name="Irregular cycles").get_by_text("Yes").click()
    user.sees("still needs years since menarche")

    (tmp_path / "letter.png").write_text("Dear colleague")
    user.upload(tmp_path / "letter.png")
    user.sees("not an image")
    user.go("Thyroid")
    user.go("PCOS")
    user.sees("13 follicles marked")
    user.press("History", "tab")
    user.sees("still needs years since menarche")

    user.sample("Simulated ovary, few follicles")
    user.sees("4 follicles marked")
    user.press("History", "tab")
    user.sees("still needs hyperandrogenism, cycle history")


def test_the_ovary_can_be_outlined_again_and_a_batch_survives_a_bad_file(arrive, saved, tmp_path):
    user = arrive("pcos")
    (tmp_path / "empty.png").touch()
    user.open(
        saved(demo.ovary_scan("x", 14).pixels), tmp_path / "empty.png", saved(demo.ovary_scan("x", 4).pixels, "b.png")
    )
    user.press("Next scan")
    user.sees("The file is empty")
    user.press("Previous scan")
    (before,) = user.shapes("outline")
    user.press("Outline", "radio")
    user.click(*geometry.resample((before + before.mean(axis=0)) / 2, 12))
    assert geometry.area(user.shapes("outline")[0]) == pytest.approx(geometry.area(before) / 4, rel=0.15)
    assert len(user.shapes("follicle")) < 10


def test_mitoses_are_counted_once_there_is_a_scale_and_reviewed_by_key(arrive, saved):
    user = arrive("histopathology")
    user.open(saved(demo.field_scan("x", 5).pixels))
    user.sees("This file has no scale")
    user.fill("Click two points, or type the µm per pixel", "0.25")
    expect(user.metric("Green boxes")).to_have_text("5")
    user.sees("Per mm²: 55.8, unreviewed")
    assert len(user.shapes("mitotic")) == 5
    expect(user.stage).to_be_focused()
    for key in "arr":
        user.page.keyboard.press(key)
    expect(user.metric("Green boxes")).to_have_text("3")
    user.page.keyboard.press("z")
    expect(user.metric("Green boxes")).to_have_text("4")
    assert user.data("gallery")["current"] == 2


def test_the_command_starts_the_app_elsewhere_with_the_hosts_samples(arrive, saved, tmp_path):
    saved(demo.ovary_scan("x", 4).pixels, "ours.png")
    with Server(tmp_path, ["--samples", "."], tmp_path) as server:
        user = arrive("pcos", at=server)
        user.sample("ours.png")
        user.sees("4 follicles marked")
