"""Finding cases and patients, and correcting them."""

from datetime import UTC, datetime, timedelta

import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit, cases, patients
from echoslide.core.records.cases import Target
from echoslide.core.records.open_case import OpenCase
from echoslide.core.review.edits import Sign
from echoslide.core.review.patient import Patient, name_in_any_order

from .. import examples
from .stored import ADMINISTRATOR, FIRST, named, noted, saved_cases, small_case

HER = Patient("Zoë O'Brien-Müller")


def save(store, patient):
    return cases.save(store, named(small_case(), patient), FIRST)


def test_search_ignores_accents_and_punctuation(store):
    hers, _ = save(store, HER), save(store, Patient("Simulated other"))
    for words in ("zoe", "muller", "O\u2019Brien", "obrien", "MÜLLER zoë", "O'Brien-Muller", "Zoe\u0308"):
        assert saved_cases(store, words) == [hers], words
    assert saved_cases(store, "zoe other") == []
    assert patients.alike(store, Patient("Muller, Zoe O\u2019Brien")) == [HER]


def test_folding_keeps_names_apart_that_differ_in_a_letter():
    assert name_in_any_order("Søren Łukasz") == name_in_any_order("lukasz, SOREN")
    assert len({name_in_any_order(name) for name in ("रीना", "राना", "?", "!", "山田", "山本")}) == 6


def test_the_command_filters_by_tool_status_and_day(store, run):
    thyroid = small_case()
    signed = cases.save(store, thyroid.decided(Sign(thyroid.digest), by="first"), FIRST)
    ovary = cases.save(store, examples.ovary(), FIRST)
    first, last = (datetime.fromisoformat(each.saved_at).astimezone(UTC).date() for each in (signed, ovary))
    for options, expected in (
        (["--tool", "pcos"], {ovary.id}),
        (["--status", "signed"], {signed.id}),
        (["--status", "unsigned", "--tool", "thyroid"], set()),
        (["--since", first, "--until", last], {signed.id, ovary.id}),
        (["--since", last + timedelta(1)], set()),
        (["--until", first - timedelta(1)], set()),
    ):
        assert {row["id"] for row in run("cases", *options, "--json")[1]} == expected, options
    assert run("cases", "--since", "soon")[0] == 2


def test_a_second_search_decrypts_only_what_has_changed(store, monkeypatch):
    listings = [cases.save(store, small_case(), FIRST) for _ in range(5)]
    saved_cases(store)
    cases.save(store, noted(small_case(), "Changed"), FIRST, Target(listings[0].id, 1))
    cases.delete(store, Target(listings[1].id, 1), FIRST)
    opened, unseal = [], store.unseal
    monkeypatch.setattr(store, "unseal", lambda sealed: opened.append(sealed) or unseal(sealed))
    assert (sorted(listing.note for listing in saved_cases(store)), len(opened)) == (["", "", "", "Changed"], 1)


@pytest.mark.parametrize("number", ["", "7"])
@pytest.mark.parametrize("name", ["Zoë McTest", "Zoë Renamed"])
def test_a_correction_shows_in_the_list_and_leaves_the_revision(store, number, name):
    typed, right = Patient("zoë mctest", number), Patient(name, number)
    listing = save(store, typed)
    saved_cases(store)
    audit.correct_patient(store, FIRST, right, patients.record_of(store, typed))
    assert [found.patient for words in (name, "mctest") for found in saved_cases(store, words)] == [right, right]
    assert cases.reopen(store, listing.id, FIRST).case.patient == typed


def test_a_correction_is_refused_onto_someone_else_or_over_a_newer_one(store):
    for patient in (HER, Patient("Simulated other", "8")):
        save(store, patient)
    seen = patients.record_of(store, HER)
    for wrong, cause in ((Patient(HER.name, "8"), "someone else"), (Patient(), "name or an id")):
        with pytest.raises(EchoslideError, match=cause):
            audit.correct_patient(store, FIRST, wrong, seen)
    audit.correct_patient(store, FIRST, Patient(HER.name, "9"), seen)
    with pytest.raises(EchoslideError, match="changed or erased"):
        audit.correct_patient(store, FIRST, Patient(HER.name, "10"), seen)


def test_the_trail_names_an_exports_case_and_patient(store):
    opened = OpenCase(store, FIRST, named(small_case(), HER))
    opened.note_export(FIRST, "a.pdf", False)
    opened.save()
    opened.note_export(FIRST, "b.pdf", False)
    exports = [entry for entry in audit.trail(store, ADMINISTRATOR) if entry["action"] == "exported"]
    assert [(entry["person"], entry["what"]) for entry in exports] == [
        (HER.label, f"b.pdf ({opened.origin.target.id}, revision 1)"),
        (HER.label, "a.pdf (not a saved case)"),
    ]
