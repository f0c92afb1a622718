import io
import json

import numpy as np
import pypdf
from PIL import Image
from playwright.sync_api import expect

from echoslide.core.samples import demo

from ..imaging.test_reading import dicom
from .driver import Server


def corrected(user):
    user.sample("Simulated ovary, many follicles")
    user.click(user.shapes("follicle")[0].mean(axis=0))
    user.sees("13 follicles in this section")
    return user


def export(user, title):
    user.page.get_by_role("button", name="Other exports").click()
    return user.download(lambda: user.press(title, "menuitem")).read_bytes()


def test_a_case_is_signed_saved_reopened_and_exported(arrive, tmp_path):
    with Server(tmp_path) as server:
        user = corrected(arrive("pcos", at=server))
        user.fill("Patient's name or number", "**Zoë**")
        user.page.get_by_text("Reviewed by").click()
        user.idle()
        user.press("Save the case")
        user.sees("Saved as case")
    with Server(tmp_path) as server:
        first, second = arrive("cases", at=server), arrive("cases", at=server)
        for user in (first, second):
            user.fill("Search", "zoë")
            user.press("Reopen")
            user.sees("13 follicles in this section")
        text = pypdf.PdfReader(first.download(lambda: first.press("PDF report"))).pages[0].extract_text()
        assert ("Reviewed by" in text, "Zoë" in text) == (True, False)

        first.click(first.shapes("follicle")[0].mean(axis=0))
        findings = json.loads(export(first, "JSON"))
        assert (findings["reviewed_by"], len(findings["corrections"])) == (None, 2)
        first.press("Save the case")
        second.press("Save the case")
        second.sees("after you opened it")
        second.press("Save mine as a new case")
        second.go("Cases")
        second.sees("2 cases")
        chosen = second.page.get_by_role("combobox", name="Case")
        newest = chosen.input_value()
        second.page.get_by_test_id("stDataFrame").click(position={"x": 60, "y": 88})
        expect(chosen).not_to_have_value(newest)
        second.idle()
        second.page.get_by_role("button", name="Delete").first.click()
        second.press("Delete this case and its images for good")
        second.sees("1 case.")


def test_a_reload_keeps_corrections_and_tabs_keep_their_own(arrive):
    user = corrected(arrive("pcos"))
    first = user.page
    other = user.context.new_page()
    other.goto(first.url)
    other.get_by_role("button", name="This is a cyst").click()
    expect(other.get_by_text("This looks like a cyst")).to_be_visible()
    first.reload()
    user.sees("13 follicles in this section")
    user.press("Undo")
    user.sees("14 follicles in this section")


def test_burnt_in_text_can_be_hidden(arrive):
    user = corrected(arrive("pcos"))
    user.page.get_by_text("Hide burnt-in text").click()
    expect(user.stage).to_have_count(2)
    user.viewer, user.stage = user.viewer.last, user.stage.last
    user.idle()
    user.click((200, 50), (360, 80))  # clear of the outline, which is drawn on top
    overlay = np.asarray(Image.open(io.BytesIO(export(user, "Overlay"))))
    assert (overlay[53:78, 203:358].max(), overlay[85:95, 203:358].any()) == (0, True)


def test_other_patient_ids_are_asked_about_and_a_pane_can_be_chosen(arrive, tmp_path):
    both = np.hstack([demo.ovary_scan("x", count).pixels[..., 0] for count in (14, 4)])
    for patient in "ab":
        (tmp_path / patient).write_bytes(dicom(both, PatientID=patient))
    user = arrive("pcos")
    user.open(tmp_path / "a")
    for pane, count in (("Right pane", 4), ("Left pane", 14)):
        user.choose("Pane", pane)
        expect(user.page.get_by_role("heading", name=f"{count} follicles in this section", exact=True)).to_be_visible()
    user.choose("Picture", "Other ovary")
    user.upload(tmp_path / "b", where=1)
    user.sees("Is it the same patient?")
    expect(user.stage).to_have_count(0)
    user.press("Same patient: add it")
    user.shown("b")
