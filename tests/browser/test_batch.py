import csv
import io
import zipfile

import pytest
from playwright.sync_api import expect

from echoslide.core.samples import demo


@pytest.fixture
def user(arrive, saved):
    user = arrive("pcos")
    user.open(*(saved(demo.ovary_scan("x", count).pixels, f"={count}.png") for count in (14, 4, 9)))
    return user


def exported(user, choice):
    user.page.get_by_role("button", name="Export all").click()
    archive = zipfile.ZipFile(user.download(lambda: user.press(choice, "menuitem")))
    rows = list(csv.DictReader(io.StringIO(archive.read("table.csv").decode("utf-8-sig"))))
    assert [archive.read(row["Report"])[:4] for row in rows] == [b"%PDF"] * len(rows)
    return rows


def test_each_scan_keeps_its_corrections_and_all_export_at_once(user):
    user.press("All are 2 to 9 mm")
    user.fill("Patient's name or number", "007")
    user.press("Next scan")
    user.shown("=4.png")
    expect(user.page.get_by_label("Patient's name or number")).to_have_value("")
    user.page.get_by_text("Table", exact=True).click()
    user.idle()
    user.page.get_by_test_id("stDataFrame").click(position={"x": 300, "y": 122})
    user.shown("=9.png")
    rows = exported(user, "Reports and a table")
    assert [row["Conclusion"] for row in rows] == ["Polycystic ovarian morphology", "Cannot assess", "Cannot assess"]
    assert not {"Person", "File"} & set(rows[0])
    rows = exported(user, "The same, with names and file names")
    assert [(row["Person"], row["File"]) for row in rows] == [("007", "'=14.png"), ("", "'=4.png"), ("", "'=9.png")]


def test_a_new_upload_keeps_the_rows_with_unsaved_work(user, saved):
    user.press("Next scan")
    user.click(user.shapes("follicle")[0].mean(axis=0))
    user.press("Next scan")
    user.open(saved(demo.ovary_scan("x", 6).pixels))
    user.sees("1 of 2")
    user.press("Next scan")
    user.sees("3 follicles in this section")
