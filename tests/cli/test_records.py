import json
from pathlib import Path

import pytest

from echoslide.core.records import cases
from echoslide.core.records.cases import Target
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient

from .. import examples
from ..records.stored import FIRST, FIXTURES, SECOND, ZERO_KEY, named, noted


@pytest.fixture
def case_id():
    """Of a case that was signed, and then given another note."""
    store, signed = Store.at(), noted(named(examples.ovary(), Patient("Simulated person", "7")), "One").signed("first")
    listing = cases.save(store, signed, FIRST)
    return cases.save(store, noted(signed, "Two"), SECOND, Target(listing.id, 1)).id


def exported(run, case_id, folder, *options):
    (written,) = run("export", case_id, folder, "--formats", "json", "--json", *options)[1][0]["exports"]
    return json.loads(Path(written).read_bytes())


def test_cases_lists_the_latest_and_revisions_lists_each(run, case_id):
    (listed,) = run("cases", "simulated", "--json")[1]
    assert (listed["id"], listed["revision"], listed["person"]) == (case_id, 2, "Simulated person, ID 7")
    status, history = run("revisions", case_id, "--json")
    assert (status, [(row["revision"], row["signed_by"]) for row in history]) == (0, [(2, None), (1, "first")])
    assert "second" in run("revisions", case_id)[1]
    assert run("revisions", "none") == (2, run("delete", "none")[1])


def test_export_takes_the_latest_revision_or_the_one_named(run, case_id, tmp_path):
    latest, earlier = exported(run, case_id, tmp_path / "a"), exported(run, case_id, tmp_path / "b", "--revision", 1)
    assert [(each["note"], each["reviewed_by"]) for each in (latest, earlier)] == [("Two", None), ("One", "first")]
    status, text = run("export", case_id, tmp_path / "c", "--revision", 3)
    assert (status, "no revision 3" in text) == (2, True)
    assert [(entry["action"], entry["person"]) for entry in run("audit", "--json")[1][:2]] == [
        ("exported", "Simulated person, ID 7"),
        ("opened a case", "Simulated person, ID 7"),
    ]


def test_delete_refuses_a_revision_that_is_no_longer_the_latest(run, case_id):
    assert run("delete", case_id, "--revision", 1)[0] == 2
    assert len(run("revisions", case_id, "--json")[1]) == 2
    assert [run("delete", case_id)[0] for _ in range(2)] == [0, 2]
    assert run("cases", "--json")[1] == []


def test_forget_takes_an_id(run, case_id):
    erased = {"person": "7", "scans_erased": 0, "cases_erased": 1, "drafts_erased": 0, "studies_erased": 0}
    assert run("forget", "7", "--json") == (0, [erased])


def test_a_backup_of_format_0001_restores_and_exports_signed(run, configure, tmp_path):
    configure(key=ZERO_KEY)
    assert run("restore", FIXTURES / "0001.backup")[0] == 0
    listed = run("cases", "--json")[1]
    assert [row["signed_by"] for row in listed] == ["first"] * 3
    for row in listed:
        report = exported(run, row["id"], tmp_path / row["id"])
        assert (report["reviewed_by"], report["note"]) == ("first", "A note")
