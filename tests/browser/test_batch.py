import csv
import io
import zipfile

import numpy as np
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
    assert {archive.read(row["Report"])[:4] for row in rows if row["Conclusion"] != "No report"} == {b"%PDF"}
    return rows


def test_each_scan_keeps_its_corrections_and_all_export_at_once(user):
    user.press("All are 2 to 9 mm")
    user.box("Patient's name").fill("007")  # and straight on, with no Enter
    user.press("Next scan")
    user.shown("=4.png")
    expect(user.box("Patient's name")).to_have_value("")
    user.press("Table")
    user.page.get_by_test_id("stDataFrame").click(position={"x": 300, "y": 122})
    user.shown("=9.png")
    rows = exported(user, "Reports and a table")
    assert [row["Conclusion"] for row in rows] == ["Polycystic ovarian morphology", "Cannot assess", "Cannot assess"]
    assert not {"Person", "File"} & set(rows[0])
    rows = exported(user, "The same, with names and file names")
    assert [(row["Person"], row["File"]) for row in rows] == [("007", "'=14.png"), ("", "'=4.png"), ("", "'=9.png")]


def test_undo_stays_within_one_case(user):
    user.click(user.shapes("follicle")[0].mean(axis=0))
    user.sign()
    user.press("Next scan")
    user.click(user.shapes("follicle")[0].mean(axis=0))
    for _ in range(4):
        user.page.keyboard.press("z")
    user.idle()
    expect(user.page.get_by_text("4 follicles marked.", exact=True)).to_be_visible()
    user.press("Previous scan")
    user.sees("13 follicles marked")
    expect(user.page.get_by_text("Signed", exact=True)).to_be_visible()


def test_clicks_while_a_batch_is_read_drop_nothing(arrive, saved, tmp_path):
    pixels = demo.ovary_scan("x", 4).pixels
    (tmp_path / "empty.png").touch()
    user = arrive("pcos")
    user.upload(saved(pixels), tmp_path / "empty.png", *(saved(pixels, f"{number}.png") for number in range(38)))
    user.sees("Reading: ")
    user.page.get_by_role("button", name="This is a cyst").click()
    user.sees("This looks like a cyst")
    user.go("Thyroid")
    user.go("PCOS")
    user.sees("Could not be read: no. 2.")
    rows = exported(user, "Reports and a table")
    assert [row["Conclusion"] for row in rows] == ["Cannot assess", "No report", *["Cannot assess"] * 38]
    assert rows[2]["Report"].startswith("003-")


def test_a_slow_upload_joins_the_case_that_it_was_chosen_for(user, saved):
    noise = np.random.default_rng(0).integers(0, 256, (500, 500), np.uint8)
    network = user.context.new_cdp_session(user.page)
    limits = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 50_000}
    network.send("Network.emulateNetworkConditions", limits)
    user.upload(saved(noise, "slow.png"))
    user.sees("Uploading: ")
    user.page.get_by_role("button", name="Next scan").click()
    user.shown("=4.png")
    expect(user.page.locator(".filmstrip button")).to_have_count(1)
    user.press("Previous scan")
    expect(user.page.locator(".filmstrip button")).to_have_count(2)


def test_a_new_case_in_a_second_tab_leaves_the_first_tabs_batch_alone(arrive, saved):
    pixels = demo.ovary_scan("x", 4).pixels
    user = arrive("pcos")
    user.upload(*(saved(pixels, f"{number}.png") for number in range(60)))
    user.sees("Reading: ")
    other = user.context.new_page()
    other.goto(user.page.url)
    other.get_by_role("button", name="New case").click()
    user.idle()
    assert [row["Conclusion"] for row in exported(user, "Reports and a table")] == ["Cannot assess"] * 60
