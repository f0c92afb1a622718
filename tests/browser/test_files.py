import zipfile

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from echoslide.core.samples import demo
from echoslide.core.samples.neck import simulate_neck

from ..imaging.test_reading import dicom
from .driver import Server


def test_a_field_that_does_not_look_stained_opens_once_she_says_that_it_is(arrive, saved):
    user = arrive("histopathology")
    user.upload(saved(demo.field_scan("", 5).grey[:400, :500]))
    user.sees("does not look like an H&E section")
    user.press("It is H&E: add it")
    user.shown("scan.png")


def test_a_ruler_is_true_on_pixels_that_are_not_square(arrive, tmp_path):
    (path := tmp_path / "wide.dcm").write_bytes(
        dicom(simulate_neck(1, 0).grey, PixelAspectRatio=[1, 2], PixelSpacing=[1, 1])
    )
    user = arrive("thyroid")
    user.open(path)
    user.sees("is a placeholder")
    user.tool("Scale")
    box = user.stage.bounding_box()
    for share in (0.25, 0.75):  # the picture is now wider than its frame, so these are 220 of its pixels apart
        user.page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    user.idle()
    user.fill("Distance between the two points, mm", "44")
    assert np.allclose(user.data("mmPerPx"), (0.2, 0.1), rtol=0.02)


def test_a_demo_refuses_what_would_pass_a_visitors_budget(arrive, tmp_path):
    picture = Image.fromarray(np.kron(simulate_neck(1, 0).grey[:250, :250], np.ones((16, 16), np.uint8)))
    picture.save(tmp_path / "large.png")
    with zipfile.ZipFile(tmp_path / "large.zip", "w") as archive:
        for number in range(10):
            archive.write(tmp_path / "large.png", f"{number}.png")
    with Server(tmp_path, ["--demo"]) as server:
        user = arrive("thyroid", at=server)
        user.upload(tmp_path / "large.zip")
        user.shown("0.png")
        user.sees("The demo gives each visitor 400 MB")
        expect(user.page.locator(".filmstrip button")).to_have_count(3)
