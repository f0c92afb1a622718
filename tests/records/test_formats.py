"""What is stored can be read in only one way."""

import json

import pytest

from echoslide.core.ovary.sweep.edits import SweepEdit
from echoslide.core.records import cases, documents, drafts, upgrades
from echoslide.core.records.codec import Unreadable
from echoslide.core.records.listings import Listing
from echoslide.core.records.store import REVISION
from echoslide.core.review.edits import DescribedCorrection, Edit, PictureEdit, SeedEdit

from . import stored
from .stored import FIRST, FIXTURES, SECOND, copy_of, saved_cases

# The keys of these are data, such as a network's name or a DICOM keyword.
FREE_KEYS = {"settings", "dicom", "versions", "measurements", "added_opinions", "amounts"}
# An answer to a question that no picture asks now is no part of the findings, and nor is a frame that was left.
NAMED_PARTS = {"proposals", "stills"}


def objects_in(value, place=()):
    """Each object with a fixed set of keys, and a name for its kind."""
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item, place)
    elif isinstance(value, dict):
        if not (place and place[-1] in FREE_KEYS | NAMED_PARTS):
            yield (place, value.get("kind")), value
        for key, item in value.items():
            yield from objects_in(item, (*place, key))


def each_harm(document, seen):
    """Harms the document in place, and mends it before the next. Each kind of object is taken once."""
    for kind, found in list(objects_in(document)):
        if kind in seen:
            continue
        seen.add(kind)
        whole = dict(found)
        harmed = {"one more": whole | {"unknown": None}}
        for key in whole:
            rest = {other: value for other, value in whole.items() if other != key}
            harmed |= {f"no {key}": rest, f"{key} renamed": rest | {f"{key}_2": whole[key]}}
        for harm, content in [*harmed.items(), (None, whole)]:
            found.clear()
            found.update(content)
            if harm:
                yield f"{kind}: {harm}"


def is_refused(read, *arguments):
    try:
        read(*arguments)
    except Unreadable:
        return True
    return False


@pytest.mark.parametrize("name", ["0001-states", "0002"])
def test_a_key_that_is_renamed_removed_or_added_is_an_error(name, tmp_path, no_models):
    no_models()
    refused, seen = {}, set()
    for head, listing, document, pixels in stored.documents(copy_of(FIXTURES / f"{name}.backup", tmp_path)):
        for harm in each_harm(head, set()):
            refused[f"listing {harm}"] = is_refused(Listing.from_document, head)
        own = {kind for tool, kind in seen if tool == listing["tool"]}
        for harm in each_harm(document, own):
            refused[f"{listing['tool']} {harm}"] = is_refused(upgrades.open_document, document, listing, pixels)
        seen |= {(listing["tool"], kind) for kind in own}
        assert upgrades.open_document(document, listing, pixels).pictures
    assert len(refused) > 300
    assert [harm for harm in refused if not refused[harm]] == []


@pytest.fixture
def today(tmp_path, no_models):
    no_models()
    return copy_of(FIXTURES / f"{REVISION}.backup", tmp_path)


def test_a_lost_proposal_or_frame_is_an_error_or_changes_nothing(today):
    outcomes = set()
    for _, listing, document, pixels in stored.documents(today):
        digest = upgrades.open_document(document, listing, pixels).digest
        for parts in (document["proposals"], *(picture["stills"] for picture in document["pictures"])):
            for key in list(parts):
                part = parts.pop(key)
                try:
                    outcomes.add(upgrades.open_document(document, listing, pixels).digest == digest)
                except Unreadable:
                    outcomes.add("refused")
                parts[key] = part
    assert outcomes == {True, "refused"}


def test_a_newer_document_is_refused(today):
    _, listing, document, pixels = next(stored.documents(today))
    with pytest.raises(Unreadable, match="newer version"):
        upgrades.open_document(document | {"version": documents.VERSION + 1, "new": 1}, listing, pixels)


def test_the_signatures_of_format_0002_stand_and_its_figures_are_as_recorded(tmp_path, no_models):
    no_models()
    store, said = copy_of(FIXTURES / "0002.backup", tmp_path), json.loads((FIXTURES / "0002.json").read_bytes())
    assert {listing.id for listing in saved_cases(store)} == said["cases"].keys()
    for case_id, told in said["cases"].items():
        case = cases.reopen(store, case_id, FIRST).case
        measured = {(each.subject, each.code, each.unit): each.value for each in case.measurements()}
        recorded = {(each["subject"], each["code"], each["unit"]): each["value"] for each in told["measurements"]}
        assert measured == pytest.approx(recorded)
        assert (case.digest, case.signature.by) == (told["digest"], "first")
    draft, case = drafts.reopen(store, said["draft"], SECOND)
    assert (case.note, case.signature, case.undone().signature.by) == ("Not saved", None, "first")
    assert draft.origin.target.id in said["cases"]


def test_the_fixture_of_todays_format_holds_every_kind_of_edit_and_proposal(today):
    """So a change to any of them fails the tests above, until it has a format and an upgrade of its own."""
    held = {kind for _, _, document, _ in stored.documents(today) for (_, kind), _ in objects_in(document)}
    elsewhere = {kind.__name__ for kind in (Edit, PictureEdit, SeedEdit, SweepEdit, DescribedCorrection)}
    assert (documents._EDITS.keys() | documents._PROPOSALS.keys()) - elsewhere <= held
