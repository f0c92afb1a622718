"""Erasure, search, corrections, damage and backups, on the pages."""

from playwright.sync_api import expect

from echoslide.core.records import backup, cases, tables
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient
from echoslide.core.samples import demo

from .. import examples
from ..records.stored import ADMINISTRATOR, FIRST, flip_a_bit, named, saved_cases, small_case
from .test_keeping import NAME, corrected, press_in, row
from .test_thyroid import enrol


def save(patient, seed):
    return cases.save(Store.at(), named(small_case(seed), patient), FIRST)


def test_an_erasure_by_the_command_closes_her_tab_and_gives_no_report(arrive, own_server, run):
    user = corrected(arrive("pcos", at=own_server), "Zoë Test")
    user.press("Save")
    downloads = []
    user.page.on("download", lambda download: downloads.append(download))
    assert run("forget", "Zoë Test")[0] == 0
    user.press("Report")
    expect(user.stage).to_have_count(0)
    assert (downloads, "Zoë" in run("audit")[1]) == ([], False)


def test_erasure_beside_a_sample_reaches_the_saved_case_and_other_spellings(arrive, own_server):
    save(Patient("Test, Zoe"), 1)
    kept = save(Patient("Simulated other"), 2)
    user = arrive("thyroid", at=own_server)
    user.sample("Simulated person B, second scan")
    user.click(*demo.neck_scan("", demo.ENROLLED["Simulated person B"], 1)[1])
    user.fill(NAME, "Zoë Test")
    user.sees("This is Test, Zoe")
    user.press("Save")
    user.press("Identity", "tab")
    enrol(user, "Zoë Test")
    user.choose("Erase a person", "Zoë Test")
    user.sees("Test, Zoe (a like name)")
    user.press("Erase all that is held on Zoë Test, for good")
    user.sees("Erased Zoë Test and Test, Zoe: 1 scan, 2 cases")
    expect(user.stage).to_have_count(0)
    assert saved_cases(Store.at()) == [kept]


def test_cases_are_found_filtered_paged_corrected_and_deleted_when_damaged(arrive, own_server):
    store = Store.at()
    cases.save(store, named(examples.ovary(), Patient("zoë o'test")).signed("first"), FIRST)
    damaged, *_ = (save(Patient(f"Person {number}"), number) for number in range(17))
    flip_a_bit(store, tables.revisions.c.sealed_listing, tables.revisions.c.case == damaged.id)
    user = arrive("cases", at=own_server)
    user.fill("Page of cases, of 2", "2")
    expect(row(user, "Reopen")).to_have_count(2)
    user.page.get_by_test_id("stPopoverButton").filter(has_text="Delete").first.click()
    user.press(f"Delete case {damaged.id} for good")
    expect(user.page.get_by_text("Damaged")).to_have_count(0)
    user.choose("Status", "Signed")
    user.sees("1 case.")
    user.fill("Search", "zoe O\u2019Test")
    press_in(user, "zoë o'test", "Correct patient")
    user.box("Name").fill("Zoë O'Test")
    user.press("Correct the record")
    expect(user.page.get_by_text("Zoë O'Test", exact=True)).to_be_visible()
    user.fill("Until", "2001-01-01")
    user.sees("No case matches")


def test_a_downloaded_backup_restores_and_no_copy_stays_on_the_server(arrive, own_server, configure, tmp_path):
    listing = save(Patient("Simulated person"), 0)
    user = arrive("administration", at=own_server)
    file = user.download(lambda: user.press("Download a backup"))
    assert all(path.name.startswith(("key", "records.sqlite")) for path in (tmp_path / "records").iterdir())
    link = user.page.locator("a[download]").get_attribute("href")
    assert user.context.request.get(own_server.url + link).status == 422
    configure(home=tmp_path / "new", key=(tmp_path / "records" / "key").read_text())
    assert (backup.restore(file, ADMINISTRATOR), saved_cases(Store.at())) == ([], [listing])
