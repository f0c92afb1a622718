import io

import numpy as np
import pypdf
import pytest
from playwright.sync_api import expect

from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scan
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient
from echoslide.core.samples import demo
from echoslide.core.samples.neck import simulate_neck, simulate_section
from echoslide.core.thyroid.template import capture

from ..examples import own_neck
from ..imaging.test_reading import clip
from ..records.stored import FIRST
from ..thyroid.test_sweep import swept
from .driver import Server


def outline_lobe(user, neck):
    user.click(*(clicks := geometry.resample(neck.lobe, 7)))
    assert user.shapes("outline")
    return clicks


def tick(user, text):
    user.page.get_by_text(text).click()
    user.idle()


def enrol(user, name):
    user.press("Enrol…")
    tick(user, "consents to")
    if user.page.get_by_text("Look before you store").count():
        expect(user.page.get_by_role("button", name=f"Enrol {name}")).to_be_disabled()
        tick(user, "I have compared")
    user.page.get_by_role("button", name=f"Enrol {name}").dblclick()
    user.sees(f"Enrolled {name}, who now has 1 scan.")
    user.press("Back to the case")


def cells(user, title):
    return user.page.locator(".gland tr", has_text=title).locator("td").all_inner_texts()


def test_a_lobe_and_its_nodule_from_a_split_screen_to_the_report(arrive):
    across, along = (simulate_section(demo.STRANGER + 1, False, plane, (13, 8, 6)) for plane in (False, True))
    user, shift = arrive("thyroid"), (across.grey.shape[1], 0)
    user.sample("Simulated lobe with a nodule, both planes")
    user.choose("Pane", "Left pane")
    for plane, lobe, nodule in (
        ("Transverse", across.lobe, across.nodule),
        ("Longitudinal", along.lobe + shift, along.nodule + shift),
    ):
        if plane == "Longitudinal":
            user.press("Add other pane")
        user.choose("Lobe", "Right")
        user.choose("Plane", plane)
        for tool, outline in (("Lobe", lobe), ("Nodule", nodule)):
            user.tool(tool)
            user.click(*geometry.resample(outline, 4))
    user.press("Nodule 2 is nodule 1 of picture 1")
    assert list(map(float, cells(user, "Nodule 1, right")[:3])) == pytest.approx([13, 8, 6], abs=0.8)

    user.tool("Calipers")
    start, end = sorted(user.shapes("caliper")[0].tolist())
    user.drag(end, np.add(start, (300, 0)))
    length, width, depth, volume = cells(user, "Right lobe")
    assert float(length) == pytest.approx(30, abs=0.2)
    assert float(volume.split()[0]) == pytest.approx(0.479e-3 * 30 * float(width) * float(depth), abs=0.1)
    user.picture(1)
    user.tool("Isthmus")
    user.click((330, 90), (330, 130))
    assert float(cells(user, "Isthmus")[2]) == pytest.approx(4, abs=0.2)
    user.sign()
    pdf = user.download(lambda: user.press("Report")).read_bytes()
    text = " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(pdf)).pages)
    assert all(part in text for part in (volume, f"length {length}", "Nodule 1, right lobe", "Signed by"))


def test_a_sweep_opens_on_its_widest_frame_and_keeps_what_was_measured_in_another(arrive, tmp_path):
    frames, lobes = swept()
    (tmp_path / "sweep.mp4").write_bytes(clip([frame[..., 0] for frame in frames]))
    user = arrive("thyroid")
    user.open(tmp_path / "sweep.mp4")
    slider = user.page.get_by_role("slider", name="Frame")
    frame = int(user.data("on").split()[2])
    assert abs(frame - len(frames) // 2) <= 2
    user.click(*geometry.resample(lobes[frame], 5))
    user.tool("Nodule")
    user.click(*geometry.ellipse(lobes[frame].mean(axis=0), (20, 15), count=3))
    user.tool("Lobe")
    slider.press("ArrowRight")
    user.press("Use this frame")
    user.sees(f"carried over from frame {frame + 1}")
    assert geometry.hull_dice(user.shapes("outline")[0], lobes[frame + 1]) > 0.9
    user.sees(f"What you measured in frame {frame + 1} of picture 1 is not in the report")
    user.tool("Nodule")
    user.click(*geometry.ellipse(lobes[frame].mean(axis=0) + (-30, -10), (14, 10), count=3))
    user.press("Keep it as a picture")
    expect(user.page.locator(".gland tr", has_text="Nodule")).to_have_count(2)


def test_a_long_clip_is_watched_with_no_server_and_no_change_until_a_frame_is_used(arrive, tmp_path):
    frames = [frame[::2, ::2, 0] for frame in swept()[0]] * 9
    (tmp_path / "sweep.mp4").write_bytes(clip(frames))
    user = arrive("thyroid")
    user.open(tmp_path / "sweep.mp4")
    fetched = "root => [...root.viewer.player.images.values()].every(image => image.naturalWidth)"
    user.page.wait_for_function(fetched, arg=user.viewer.element_handle())
    before, slider = (len(user.requests), user.data("seen")), user.page.get_by_role("slider", name="Frame")
    user.press("Play")
    user.press("Pause")
    slider.fill("1")
    user.sees("Frame 3")  # every second one of its 189 is fetched ahead
    user.idle()
    assert (len(user.requests), user.data("seen")) == before
    user.click((100, 100))
    user.sees("To work on frame 3, first press Use this frame")
    slider.fill("1")
    slider.press(".")
    user.page.wait_for_function(fetched, arg=user.viewer.element_handle())
    user.press("Use this frame")
    assert (user.data("film")["chosen"], user.data("handles")) == (3, [])


def test_enrolment_looks_first_and_outlives_a_restart(arrive, saved, tmp_path):
    name = "**Zoë** <b>:red[1]"
    first, second = own_neck(2, 0), own_neck(2, 1)
    for person in (0, 1):
        scan = capture(Scan("neck", as_rgb(own_neck(person).grey)), own_neck(person).lobe)
        Registry(Store.at()).enrol(Patient(f"Person {person}"), [scan], True, FIRST, None)
    with Server(tmp_path) as server:
        user = arrive("thyroid", at=server)
        user.open(saved(first.grey))
        clicks = outline_lobe(user, first)
        user.drag(clicks[0], pin := clicks[0] + np.array([-3, -4]))
        assert abs(geometry.depth_inside(user.shapes("outline")[0], pin)) < 0.7
        user.press("Identity", "tab")
        user.fill("Patient's name", name)
        enrol(user, name)
    with Server(tmp_path) as server:
        user = arrive("thyroid", at=server)
        user.open(saved(second.grey))
        outline_lobe(user, second)
        user.fill("Patient's name", "Someone else")
        user.press("Identity", "tab")
        user.press("Search the registry")
        user.sees(f"Suggested match: {name}, but this case is of Someone else")
        user.sees("later visits are unvalidated")
        user.press("Back to the case")
        user.press("Enrol…")
        user.sees(f"This matches {name}")
        sizes = [picture.bounding_box() for picture in user.page.locator("figure img").all()]
        assert [(box["height"] > 280, box["y"]) for box in sizes] == [(True, sizes[0]["y"])] * 4
        user.press("Cancel")
        user.sees("3 people enrolled")
        user.fill("Patient's name", name)
        user.press("Verify")
        user.sees(f"Suggested match: {name}.")
        user.press("Back to the case")
        user.choose("See a person's scans", name)
        user.press("Remove this scan")
        user.press("Remove scan-3 for good")
        user.sees("2 people enrolled")


def test_a_name_typed_over_a_preview_enrols_nobody(arrive, saved, own_server):
    user, neck = arrive("thyroid", at=own_server), simulate_neck(7002, 0)
    user.open(saved(neck.grey))
    outline_lobe(user, neck)
    user.fill("Patient's name", "First name")
    user.press("Identity", "tab")
    user.press("Enrol…")
    tick(user, "consents to")
    user.box("Patient's name").fill("Second name")
    user.page.get_by_role("button", name="Enrol First name").click()
    user.sees("Nobody has been enrolled yet")


def test_the_samples_use_their_own_registry(arrive):
    user = arrive("thyroid")
    for sample, person, answer in (
        ("Simulated person B, second scan", demo.ENROLLED["Simulated person B"], "Suggested match: Simulated person B"),
        ("Simulated stranger", demo.STRANGER, "No match"),
    ):
        user.sample(sample)
        outline_lobe(user, simulate_neck(person, 1))
        user.press("Identity", "tab")
        user.press("Search the registry")
        user.sees(answer)
        user.press("Back to the case")
    user.press("Methods", "tab")
    user.sees("Rayleigh reflectivity")
    assert [shape["label"] for shape in user.data("shapes") if shape["style"] == "window"] == list("123456")
    user.press("Outline's steps", "radio")
    user.sees("3. GVF field")
    arrive("thyroid").sees("Nobody has been enrolled yet")
