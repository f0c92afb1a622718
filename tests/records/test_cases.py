import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.models import network
from echoslide.core.records import audit, cases, people
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.core.reports.formats import tables
from echoslide.core.reports.report import Chart, Correction, changes
from echoslide.core.reports.tools import report_of

from .. import examples

FIRST, SECOND, ADMINISTRATOR = User("first"), User("second"), User("third", administrator=True)
CHART = Chart("Zoë 007", "50% of 'cases'", "first", ((0, 0, 9, 9),), (Correction("2027-01-01", "first", "a change"),))


@pytest.fixture
def store(database):
    return Store.at()


@pytest.mark.parametrize("make", examples.EACH)
def test_a_case_reopens_exactly_with_no_model_to_hand(store, make, monkeypatch):
    before = report_of(make())
    listing = cases.save(store, make(), CHART, FIRST)
    monkeypatch.setattr(network, "_loaded", None)
    saved = cases.reopen(Store.at(), listing.id, SECOND)
    assert (saved.chart, saved.listing.summary) == (CHART, before.summary)
    assert tables.as_json(report_of(saved.case), CHART, True) == tables.as_json(before, CHART, True)
    assert np.array_equal(report_of(saved.case).views[0].scan.pixels, before.views[0].scan.pixels)


def test_the_proposal_is_kept_beside_the_correction(store):
    ovary, thyroid = (
        cases.reopen(store, cases.save(store, make(), Chart(), FIRST).id, FIRST).case
        for make in (examples.ovary, examples.thyroid)
    )
    assert len(ovary.picture.proposal.follicles) == len(ovary.picture.section.follicles) + 1
    assert thyroid.outline.proposed == pytest.approx(examples.thyroid().contour.unpinned)
    assert replace(thyroid, seeds=thyroid.seeds[1:]).outline is not thyroid.kept


def test_a_correction_is_put_into_words_and_mere_looking_is_none():
    case = examples.histology()
    assert changes(report_of(case), report_of(case.looking_at(0))) == []
    made = changes(report_of(case), report_of(case.looking_at(0).decided(False)))
    assert made[0].endswith("mitotic → non_mitotic")
    assert "Mitoses: 1, of which 1 reviewed → 0, of which 0 reviewed" in made


def test_search_takes_every_word_as_plain_text(store):
    named = cases.save(store, examples.thyroid(), CHART, FIRST)
    other = cases.save(store, examples.ovary(), Chart(), FIRST)
    for words, expected in (("ZOË 50%", [named]), ("ovary.png", [other]), ("zoë pcos", []), ("_", [])):
        assert cases.search(store, words) == expected


def test_of_two_people_saving_one_case_the_second_is_told(store):
    opened, outcomes = cases.save(store, examples.thyroid(), Chart(), FIRST), []

    def save(user):
        try:
            outcomes.append(cases.save(Store.at(), examples.thyroid(), Chart(note=user.name), user, opened).note)
        except cases.Conflict:
            outcomes.append(None)

    threads = [threading.Thread(target=save, args=(user,)) for user in (FIRST, SECOND)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert set(outcomes) == {None, cases.search(store)[0].note}


def test_roles_erasure_and_the_audit_trail(store):
    kept, erased = (cases.save(store, examples.thyroid(), chart, FIRST) for chart in (Chart(), CHART))
    cases.reopen(store, erased.id, SECOND)
    for forbidden in (
        lambda: cases.delete(store, kept.id, SECOND),
        lambda: people.forget(store, "Zoë 007", FIRST),
        lambda: audit.trail(store, FIRST),
    ):
        with pytest.raises(EchoslideError, match="Only an administrator"):
            forbidden()
    assert audit.trail(store, ADMINISTRATOR)[0]["person"] == "Zoë 007"
    assert people.forget(store, "zoë  007", ADMINISTRATOR) == {"scans_erased": 0, "cases_erased": 1}
    assert cases.search(store) == [kept]
    cases.delete(store, kept.id, FIRST)
    trail = audit.trail(store, ADMINISTRATOR)
    assert [(entry["by"], entry["action"]) for entry in trail[:3]] == [
        ("first", "deleted a case"),
        ("third", "erased a person"),
        ("second", "opened a case"),
    ]
    assert "007" not in "".join(entry["person"] for entry in trail if not entry["person"].startswith("("))
    with pytest.raises(cases.Conflict, match="deleted"):
        cases.save(store, examples.thyroid(), Chart(), FIRST, kept)


def test_the_commands_list_export_and_delete(run, tmp_path):
    listing = cases.save(Store.at(), examples.ovary(), CHART, FIRST)
    assert run("cases", "zoë", "--json")[1][0]["id"] == listing.id
    (written,) = run("export", listing.id, tmp_path / "out", "--formats", "json", "--json")[1][0]["exports"]
    assert json.loads((tmp_path / written).read_bytes())["corrections"][0]["by"] == "first"
    assert [run("delete", listing.id)[0] for _ in range(2)] == [0, 2]
    assert [entry["action"] for entry in run("audit", "--json")[1][:2]] == ["deleted a case", "exported"]
