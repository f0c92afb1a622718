"""No work vanishes, and no name or signature ends up on the wrong case."""

import json

import numpy as np
import pypdf
import pytest
from playwright.sync_api import expect

from echoslide.core.samples import demo

from ..imaging.test_reading import clip, dicom
from .driver import Server

NAME = "Patient's name"


@pytest.fixture
def own_server(tmp_path):
    with Server(tmp_path) as server:
        yield server


def corrected(user, name=None):
    user.sample("Simulated ovary, many follicles")
    user.click(user.shapes("follicle")[0].mean(axis=0))
    user.sees("13 follicles marked")
    if name:
        user.fill(NAME, name)
    return user


def report(user):
    return pypdf.PdfReader(user.download(lambda: user.press("Report"))).pages[0].extract_text()


def row(user, text):
    return user.page.locator("[class*=st-key-case-], [class*=st-key-draft-]").filter(has_text=text)


def press_in(user, text, button):
    row(user, text).get_by_role("button", name=button, exact=True).click()
    user.idle()


def test_a_signed_revision_outlasts_a_change_of_the_note_or_the_patient(arrive, tmp_path):
    with Server(tmp_path) as server:
        user = corrected(arrive("pcos", at=server), "**Zoë**")
        user.sign()
        user.sees("revision 1")
    with Server(tmp_path) as server:
        first, second = arrive("cases", at=server), arrive("cases", at=server)
        for user in (first, second):
            user.fill("Search", "zoë")
            user.press("Reopen")
            user.sees("13 follicles marked")
        text = report(first)
        assert ("Signed by" in text, "Zoë" in text) == (True, False)

        first.fill(NAME, "Someone else")
        assert "No person has signed" in report(first)
        first.press("Undo")
        first.sees("Saved as case")
        first.press("Note and log", "tab")
        first.fill("Note for the report", "Added later")
        exported = json.loads(first.export("JSON"))
        assert (exported["reviewed_by"], exported["corrections"][-1]["change"]) == (None, "Wrote the note")
        first.press("Save")
        first.sees("revision 2")

        second.press("Save")
        second.sees("after you opened it")
        second.press("Save mine as a new case")
        second.go("Cases")
        second.sees("2 cases")
        press_in(second, "revision 2", "Details and revisions")
        second.press("Open revision 1")
        second.sees("Earlier revision 1")
        text = report(second)
        assert ("Signed by" in text, "Added later" in text) == (True, False)


def test_replaced_work_is_a_draft_through_a_restart(arrive, tmp_path):
    with Server(tmp_path) as server:
        user = corrected(arrive("pcos", at=server), "First")
        corrected(user, "Second")
        user.sample("Simulated ovary, few follicles")
    with Server(tmp_path) as server:
        user = arrive("cases", at=server)
        user.sees("2 drafts")
        press_in(user, "Second", "Discard")
        user.press("Discard this draft for good")
        user.sees("1 draft.")
        press_in(user, "First", "Continue")
        user.sees("13 follicles marked")
        expect(user.box(NAME)).to_have_value("First")
        user.press("Save")
        user.go("Cases")
        user.sees("1 case.")
        expect(user.page.get_by_text("Your drafts")).to_have_count(0)


def test_a_name_typed_while_a_clip_is_read_goes_to_the_clip(arrive, own_server, tmp_path):
    sweep = [pixels[..., 0] for pixels in demo.sweep_scan("x", 9).frames(0)]
    (tmp_path / "long.mp4").write_bytes(clip((sweep + sweep[::-1] + sweep)[:160]))
    user = corrected(arrive("pcos", at=own_server))
    user.new_case()
    user.upload(tmp_path / "long.mp4")
    user.sees("Working on long.mp4")
    user.box(NAME).press_sequentially("Of the clip", delay=60)
    user.page.keyboard.press("Enter")
    user.shown("long.mp4")
    expect(user.box(NAME)).to_have_value("Of the clip")
    user.go("Cases")
    press_in(user, "Simulated ovary, many follicles", "Continue")
    user.sees("13 follicles marked")
    expect(user.box(NAME)).to_have_value("")


def test_saved_as_case_goes_with_any_change_and_with_the_case(arrive, own_server):
    user, saved_as = corrected(arrive("pcos", at=own_server)), "Saved as case"
    user.press("Save")
    user.sees(saved_as)
    user.press("Whole ovary", "tab")
    user.fill("Length, mm", "30")
    expect(user.page.get_by_text(saved_as)).to_have_count(0)
    user.press("Save")
    user.go("Cases")
    user.press("Delete")
    user.press("Delete this case for good")
    user.go("PCOS")
    user.sees("has been deleted")
    expect(user.page.get_by_text(saved_as)).to_have_count(0)


def test_a_delete_is_bound_to_the_case_that_it_names(arrive, own_server):
    user = arrive("pcos", at=own_server)
    for name in ("First", "Second", "Third"):
        corrected(user, name).press("Save")
    user.go("Cases")
    press_in(user, "Third", "Delete")
    user.page.get_by_role("button", name="Delete this case for good").dblclick()
    user.sees("2 cases")
    user.idle()
    press_in(user, "Second", "Delete")
    other = arrive("cases", at=own_server)
    press_in(other, "Second", "Delete")
    other.press("Delete this case for good")
    user.press("Delete this case for good")
    user.sees("There is no such case")
    other.visit("cases")
    other.sees("1 case.")
    expect(row(other, "First")).to_be_visible()


def test_a_reload_keeps_the_case_and_a_stale_tab_cannot_sign(arrive):
    user = corrected(arrive("pcos"))
    other = user.another_tab()
    other.press("This is a cyst or a mass")
    other.sees("This looks like a cyst")
    user.sign()
    user.sees("perhaps in another tab")
    user.sees("This looks like a cyst")
    expect(user.page.get_by_text("Signed", exact=True)).to_have_count(0)
    user.page.reload()
    user.sees("This looks like a cyst")
    user.idle()
    for text in ("13 follicles marked", "14 follicles marked"):
        user.press("Undo")
        user.sees(text)


def test_a_stale_tab_adds_to_what_another_tab_typed(arrive):
    user, note = corrected(arrive("pcos")), "Note for the report"
    user.press("Note and log", "tab")
    other = user.another_tab()
    other.fill("Patient's ID", "tabs-1")
    other.press("Note and log", "tab")
    other.fill(note, "From the second tab")
    user.fill(note, "From the first tab")
    expect(user.box(note)).to_have_value("From the second tab\nFrom the first tab")
    user.fill(NAME, "Typed in the first")
    other.fill("Born", "1990-02-28")
    expect(other.box(NAME)).to_have_value("Typed in the first")
    expect(other.box("Patient's ID")).to_have_value("tabs-1")


def test_dicom_names_the_patient_and_another_patient_is_asked_about(arrive, tmp_path):
    both = np.hstack([demo.ovary_scan("x", count).pixels[..., 0] for count in (14, 4)])
    for patient in "ab":
        (tmp_path / patient).write_bytes(dicom(both, PatientID=patient, StudyDate="20260304"))
    user = arrive("pcos")
    user.open(tmp_path / "a")
    expect(user.box("Patient's ID")).to_have_value("a")
    expect(user.box("Examined")).to_have_value("2026-03-04")
    for pane, count in (("Right pane", 4), ("Left pane", 14)):
        user.choose("Pane", pane)
        expect(user.page.get_by_text(f"{count} follicles marked.", exact=True)).to_be_visible()
    user.upload(tmp_path / "b")
    user.sees("Is it the same patient?")
    expect(user.page.locator(".filmstrip button")).to_have_count(1)
    user.press("Same patient: add it")
    user.shown("b")


def test_an_id_under_another_name_is_not_saved_and_erasure_closes_the_case(arrive, own_server):
    user = corrected(arrive("pcos", at=own_server), "First")
    user.fill("Patient's ID", "77")
    user.press("Save")
    corrected(user, "Second").fill("Patient's ID", "77")
    user.press("Save")
    user.sees("on record as First, ID 77")
    user.press("Use the record's details")
    expect(user.box(NAME)).to_have_value("First")
    user.go("Administration")
    user.choose("Erase a person", "First, ID 77")
    user.press("Erase all that is held on First, ID 77, for good")
    user.go("PCOS")
    expect(user.stage).to_have_count(0)
    user.go("Cases")
    user.sees("Nothing is saved yet")
    expect(user.page.get_by_text("Your drafts")).to_have_count(0)
