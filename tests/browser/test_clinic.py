"""From the scanner to the notes."""

import io
from datetime import date

import pypdf
from playwright.sync_api import expect

from echoslide.core.contour.fit import as_hints
from echoslide.core.imaging.read import read_bytes
from echoslide.core.records import cases
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.review.edits import SetExamDate
from echoslide.core.thyroid.case import ThyroidCase

from ..imaging.test_reading import dicom, region
from ..pacs.nodes import HEADER, Archive, neck_file, ovary_file, sent
from ..records.stored import FIRST
from .driver import Server, free_port


def test_a_study_arrives_is_signed_and_reaches_the_archive_at_the_second_try(arrive, tmp_path):
    port = free_port()
    with Server(tmp_path, ["--receive", str(port)]) as server, Archive(0xA700) as archive:
        user = arrive("administration", at=server, permissions=["clipboard-read", "clipboard-write"])
        user.box("The clinic's heading").fill("North Clinic")
        user.press("Use on reports")
        user.fill("Another archive", archive.address)
        user.press("Test")
        user.sees(f"{archive.address} answers.")

        user.go("Inbox")
        user.sees("Nothing is waiting")
        sent(port, ovary_file(14, ImageLaterality="R"))
        user.reads("Roe, Ruth, ID R-17")
        user.press("Open in PCOS")
        user.shown("Series 1, image 1")
        assert [user.box(label).input_value() for label in ("Patient's ID", "Examined")] == ["R-17", "2026-03-10"]
        sent(port, ovary_file(4, ImageLaterality="L", InstanceNumber=2))
        user.press("Sign")
        user.sees("More pictures of this study have come")
        user.press("Add to this case")
        user.sees("2. Left ovary")

        user.press("Send")
        expect(user.page.get_by_role("button", name="Send to the archive")).to_be_disabled()
        user.page.keyboard.press("Escape")
        user.press("Sign")
        user.fill("Your name, as it should stand under reports", "Dr First")
        user.sees("by Dr First")
        user.press("Send")
        user.press("Copy as text")
        user.sees("Copied the report of Roe, Ruth")
        assert "Signed by Dr First" in user.page.evaluate("navigator.clipboard.readText()")
        pdf = user.download(lambda: user.press("PDF to file")).read_bytes()
        assert "North Clinic" in pypdf.PdfReader(io.BytesIO(pdf)).pages[0].extract_text()
        user.press("Send")
        user.press("Send to the archive")
        user.page.keyboard.press("Escape")
        user.sees("Not sent, at")
        user.press("Send again")
        user.sees(f"Stored by {archive.address}")
        assert sorted(file.Modality for file in archive.files.values()) == ["DOC", "SR"]

        user.fill("Examined", "2026-03-11")
        user.sees("has another version of this report")
        user.press("Sign")
        user.sees("by Dr First")
        user.go("Cases")
        user.sees("Changed since it was sent")
        user.go("Inbox")
        user.press("Reopen")
        user.sees("revision 2")


def test_a_confirmed_match_leads_to_last_years_scan(arrive, own_server, tmp_path):
    store = Store.at()
    content, clicks = neck_file(ImageLaterality="L")
    last_year = ThyroidCase.of(read_bytes("IM1", content), as_hints(clicks), plane="transverse")
    cases.save(store, last_year.decided(SetExamDate(date(2025, 3, 1))).signed("first"), FIRST)
    Registry(store).enrol(last_year.patient, [last_year.lobes[1].captured()], True, FIRST, None)
    nameless = dicom(last_year.pictures[1].still.pixels[..., 0], SequenceOfUltrasoundRegions=[region(0.01, 0.01)])
    (tmp_path / "today").write_bytes(nameless)

    user = arrive("thyroid", at=own_server)
    user.open(tmp_path / "today")
    user.click(*clicks)
    user.choose("Lobe", "Left")
    user.choose("Plane", "Transverse")
    user.press("Identity", "tab")
    user.press("Search the registry")
    user.press("Confirm, and see their cases")
    assert user.box("Patient's ID").input_value() == HEADER["PatientID"]
    user.sees("Earlier, at its own zoom. Picture 1: left lobe, transverse")
    expect(user.page.locator(".change")).to_contain_text("Width")
    user.press("Timeline")
    user.sees("1 saved case")
    expect(user.page.locator(".thumbnails img")).to_have_count(1)
    user.press("Open")
    user.sees("Saved as case")
