"""Records of format 0001, against what the version that wrote them said of them."""

import copy
import hashlib
import json
import sqlite3
from dataclasses import asdict, replace

import numpy as np
import pytest

from echoslide.core.contour.fit import Seed
from echoslide.core.errors import EchoslideError
from echoslide.core.ovary.case import OVARIES
from echoslide.core.ovary.edits import SetWholeCount
from echoslide.core.records import audit, backup, cases, erasure, microscopes, patients, tables, upgrades
from echoslide.core.records.codec import Unreadable, decode, encode
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import TOOLS, report_of
from echoslide.core.review.edits import Redact
from echoslide.core.review.patient import Patient
from echoslide.core.settings import settings
from echoslide.core.thyroid.scans import edge_map
from echoslide.core.thyroid.signature import signature

from .stored import (
    ADMINISTRATOR,
    FIRST,
    FIXTURES,
    SECOND,
    ZERO_KEY,
    copy_of,
    documents,
    noted,
    on_disk,
    put_in_place,
    rows,
    saved_cases,
)

FIXTURE = FIXTURES / "0001-states.backup"
SAID = json.loads(FIXTURE.with_suffix(".json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return copy_of(FIXTURE, tmp_path_factory.mktemp("old"))


def opened(store, name):
    return cases.reopen(store, SAID["cases"][name]["listing"]["id"], FIRST)


def plain(value):
    return json.loads(json.dumps(value))


def digest(array):
    return hashlib.sha256(np.ascontiguousarray(array, float).tobytes()).hexdigest()[:16]


def inputs_of(case):
    if case.tool == "pcos":
        typed = [
            {"whole_count": case.whole_count(ovary), "diameters_mm": list(case.typed_diameters_mm(ovary).values())}
            for ovary in OVARIES
        ]
        proposed = {
            view: [digest(follicle.outline) for follicle in case.proposal(picture).automatic.follicles]
            for view, picture in case.views.items()
        }
        history = asdict(case.history)
        assert history.pop("poor_quality") is None
        return {"edition": case.edition, "history": history, "typed": typed, "proposed": proposed}
    if case.tool == "histopathology":
        grades = {part: case.grade_part(part) for part in ("tubules", "pleomorphism")}
        scans = [picture.scan.digest for picture in case.pictures.values()]
        return {"model": case.detector, "threshold": case.threshold, "invasive": case.invasive, "scans": scans} | grades
    (lobe,) = case.lobes.values()
    seeds = [asdict(seed) for seed in lobe.picture.seeds]
    return {"method": edge_map(lobe.picture), "side": lobe.side, "plane": lobe.plane, "seeds": seeds}


def check_listing(listing, said):
    expected = dict(said["listing"])
    expected["patient"] = asdict(Patient(expected.pop("person")))
    assert plain(asdict(listing)) == expected | {
        "signed_by": said["chart"]["reviewed_by"],
        "examined": None,
        "studies": [],
    }


def check_case(case, said):
    report, chart, told = report_of(case), Chart.of(case), said["chart"]
    assert (chart.patient.label, chart.note) == (" ".join(told["person"].split()), told["note"])
    assert chart.reviewed_by == told["reviewed_by"]
    assert [(line.at, line.by, line.change) for line in chart.corrections] == [
        (line["at"], line["by"], line["change"]) for line in told["corrections"]
    ]
    assert all(plain(picture.redactions) == told["hidden"] for picture in case.pictures.values())
    assert plain(inputs_of(case)) == said["inputs"]
    assert report.summary.versions.items() >= said["listing"]["summary"]["versions"].items()
    assert {view.title for view in report.views} == said["views"].keys()
    for view in report.views:
        scan, expected = view.scan, dict(said["views"][view.title])
        findings = expected.pop("findings")
        facts = {fact: getattr(scan, fact) for fact in ("name", "settings", "dicom", "simulated", "on_slide")}
        facts |= {"pixels": scan.digest, "scale": scan.scale and asdict(scan.scale), "frame": view.frame}
        assert plain(facts) == expected
        assert [[f.kind, f.decided_by, digest(f.outline)] for f in view.findings] == [each[:3] for each in findings]
        values = [f.values for f in view.findings]
        if case.tool == "thyroid":  # the width of a longitudinal outline is the lobe's length
            values = [{name.replace("length", "width"): value for name, value in own.items()} for own in values]
        assert values == [pytest.approx(each[3]) for each in findings]


@pytest.mark.parametrize("name", SAID["cases"])
def test_each_state_comes_through_field_by_field(old, name, no_models):
    no_models()
    saved = opened(old, name)
    check_listing(saved.listing, SAID["cases"][name])
    check_case(saved.case, SAID["cases"][name])
    assert (saved.case.can_undo, saved.case.worked_on) == (False, False)


@pytest.mark.parametrize("way", ["in place", "restored"])
def test_the_whole_store_comes_through(database, configure, no_models, way):
    configure(key=ZERO_KEY)
    if way == "in place":
        put_in_place(FIXTURE)
    else:
        backup.restore(FIXTURE, ADMINISTRATOR)
    store = Store.at()
    assert [entry for entry in audit.trail(store, ADMINISTRATOR) if entry["by"] != "third"] == SAID["audit"]
    assert [record.patient for record in patients.everyone(store)] == [Patient(name) for name in SAID["people"]]
    assert microscopes.calibrations(store) == SAID["microscopes"]
    snapshot = (registry := Registry(store)).snapshot()
    enrolled = [{"person": e.person, "view": asdict(e.view), "consent": e.consent} for e in snapshot.entries]
    assert plain(enrolled) == SAID["enrolments"]
    for entry, template in zip(snapshot.entries, snapshot.gallery.templates, strict=True):
        assert np.array_equal(template.signature, signature(registry.lobe(entry)))
        assert registry.identify([template], FIRST)[0].candidates[0].person == entry.person
    no_models()
    listings = {listing.id: listing for listing in saved_cases(store)}
    assert len(listings) == len(SAID["cases"])
    for name, said in SAID["cases"].items():
        check_listing(listings[said["listing"]["id"]], said)
        check_case(opened(store, name).case, said)


def test_a_save_adds_a_revision_and_leaves_the_old_one_as_it_was(database, configure, no_models):
    configure(key=ZERO_KEY)
    no_models()
    put_in_place(FIXTURE)
    store = Store.at()
    before, people = rows(store, tables.revisions), patients.everyone(store)
    for name, said in SAID["cases"].items():
        saved = opened(store, name)
        assert cases.save(store, saved.case, SECOND, saved.target).revision == said["listing"]["revision"] + 1
        check_case(opened(store, name).case, said)
    assert set(before) < set(rows(store, tables.revisions))
    assert [document.get("version") for _, _, document, _ in documents(store)] == [None, 2] * len(before)
    assert patients.everyone(store) == people


def test_an_old_person_is_erased_with_all_that_was_filed_under_any_spelling(database, configure):
    configure(key=ZERO_KEY)
    put_in_place(FIXTURE)
    store = Store.at()
    theirs = [said for said in SAID["cases"].values() if said["listing"]["person"] == "Simulated person A"]
    pieces = [row[-1][12:28] for row in rows(store, tables.revisions) if row[0] == theirs[0]["listing"]["id"]]
    assert pieces[0] in on_disk(store)
    pictures = {(case_id, tag) for case_id, tag, _ in rows(store, tables.images)}
    own = {tag for case_id, tag in pictures if case_id in {said["listing"]["id"] for said in theirs}}
    sharing = {case_id for case_id, tag in pictures if tag in own}
    theirs += [s for s in SAID["cases"].values() if not s["listing"]["person"] and s["listing"]["id"] in sharing]
    erased = erasure.forget(store, "SIMULATED person a", ADMINISTRATOR, also=False)
    assert pieces[0] not in on_disk(store)
    assert erased == {"scans_erased": 1, "cases_erased": len(theirs), "drafts_erased": 0, "studies_erased": 0}
    assert len(rows(store, tables.revisions)) == len(SAID["cases"]) - len(theirs)
    assert "Simulated person A" not in {entry["person"] for entry in audit.trail(store, ADMINISTRATOR)}


@pytest.mark.parametrize(
    ("name", "corrected"),
    [
        ("untouched", False),
        ("scale alone", False),
        ("points that never gave an outline", False),
        ("a frame and a pane", False),
        ("follicles removed and added", True),
        ("drawn with no points left", True),
        ("called no mass", True),
    ],
)
def test_only_a_corrected_picture_has_a_row_for_before(old, name, corrected):
    measurements = report_of(opened(old, f"pcos: {name}").case).summary.measurements
    assert ("First ovary: before correction" in measurements) == corrected


@pytest.mark.parametrize("name", ["drawn and corrected", "drawn with no points left"])
def test_old_corrections_hold_when_the_outline_is_nudged(old, name):
    case = opened(old, f"pcos: {name}").case
    first, *rest = case.pictures[1].seeds
    nudged = case.decided(case.pictures[1].set_seeds([Seed(first.hint, (first.at[0] + 2, first.at[1])), *rest]))
    assert not np.array_equal(nudged.sections[1].outline, case.sections[1].outline)
    before, after = ({digest(follicle.outline) for follicle in each.sections[1].follicles} for each in (case, nudged))
    assert after == before


@pytest.mark.parametrize("name", ["pcos: not polycystic", "pcos: three views and a history"])
def test_a_conclusion_that_the_rules_now_withhold_stays_until_a_finding_changes(old, name):
    case = noted(opened(old, name).case, "Read again")
    assert report_of(case).summary.headline == SAID["cases"][name]["listing"]["summary"]["headline"]
    assert "as it was saved" in case.conclusion().reasons[-1]
    assert case.decided(SetWholeCount(OVARIES[0], 6)).conclusion().morphology == "cannot_assess"


def test_an_old_decision_can_be_countermanded(old):
    case = opened(old, "pcos: follicles removed and added").case
    picture = case.pictures[1]
    removed = case.proposal(picture).automatic.follicles[0]
    changed = case.decided(*case.follicle_clicked(picture, removed.centre), Redact(1, picture.redactions[0], False))
    assert np.array_equal(changed.sections[1].follicles[0].outline, removed.outline)
    assert changed.pictures[1].redactions == picture.redactions[1:]
    scaled = opened(old, "pcos: scale alone").case
    assert scaled.decided(scaled.pictures[1].set_scale(None)).pictures[1].scan.scale is None


def test_an_old_signature_comes_off_with_a_change_and_back_with_its_undo(old):
    saved = opened(old, "pcos: follicles removed and added")
    assert (saved.case.signature.by, saved.case.signature.at) == ("second", saved.listing.saved_at)
    changed = noted(saved.case, "Another note")
    assert (changed.signature, changed.undone().signature) == (None, saved.case.signature)


def stored(store, name):
    case_id = SAID["cases"][name]["listing"]["id"]
    return next(copy.deepcopy(each[1:]) for each in documents(store) if each[1]["id"] == case_id)


def first_section(case):
    return case["pictures"]["First ovary"]["section"]


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("pcos: follicles removed and added", lambda case: first_section(case)["follicles"].pop()),
        ("pcos: called a mass", lambda case: first_section(case)["ovary"].update(mass=False)),
        ("pcos: not polycystic", lambda case: case["patient"].update(hormones=True)),
        ("pcos: three views and a history", lambda case: case["pictures"].pop("Other ovary")),
        (
            "histopathology: figures judged and added",
            lambda case: case["fields"][0]["figures"][0].update(accepted=None),
        ),
        ("histopathology: a slide's hot spot with a grade", lambda case: case.update(tubules=1)),
        ("thyroid: pinned and scaled", lambda case: case["scan"]["scale"].update(mm_per_px=[0.21, 0.21])),
    ],
)
def test_findings_that_are_not_those_recorded_are_refused(old, name, harm):
    listing, document, pixels = stored(old, name)
    harm(document["case"])
    with pytest.raises(Unreadable, match="do not give what was recorded"):
        upgrades.open_document(document, listing, pixels)


def test_two_added_follicles_that_lie_on_each_other_both_come_through(old):
    """Two clicks beside one dark patch could each trace it, and both were counted."""
    listing, document, pixels = stored(old, "pcos: a follicle added where one was removed")
    follicles, rows_of_listing = first_section(document["case"])["follicles"], listing["summary"]["measurements"]
    follicles.append({"outline": encode(decode(follicles[-1]["outline"], np.ndarray) + 0.5), "added": True})
    rows_of_listing["First ovary: section"] = f"{len(follicles)} follicles, sizes unknown"
    section = upgrades.open_document(document, listing, pixels).sections[1]
    assert [follicle.added for follicle in section.follicles] == [each["added"] for each in follicles]


def test_rewording_a_report_does_not_shut_an_old_case(old, monkeypatch):
    tool = TOOLS["pcos"]
    reworded = replace(tool, report=lambda case: replace(tool.report(case), summary=None))
    monkeypatch.setitem(TOOLS, "pcos", reworded)
    assert opened(old, "pcos: follicles removed and added").case.signature.by == "second"


def test_one_damaged_case_does_not_keep_the_others_shut(configure):
    configure(key=ZERO_KEY)
    put_in_place(FIXTURE)
    connection = sqlite3.connect(settings().home / "records.sqlite", isolation_level=None)
    damaged = SAID["cases"]["pcos: untouched"]["listing"]["id"]
    connection.execute("UPDATE cases SET sealed = zeroblob(64) WHERE id = ?", [damaged])
    connection.close()
    store = Store.at()
    with pytest.raises(EchoslideError, match="damaged"):
        opened(store, "pcos: untouched")
    check_case(opened(store, "pcos: scale alone").case, SAID["cases"]["pcos: scale alone"])
