import functools
from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scan
from echoslide.core.records import audit, enrolled, patients
from echoslide.core.records.erasure import forget
from echoslide.core.records.registry import Registry, Unheeded
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.core.review.patient import Patient
from echoslide.core.thyroid.lobe import BAND_PX
from echoslide.core.thyroid.matcher import Metric, metric
from echoslide.core.thyroid.template import Acquisition, Capture, capture

from ..examples import own_neck

BY = User("sonographer")


@functools.cache
def scanned(person, visit=0):
    neck = own_neck(person, visit)
    return capture(Scan("neck", as_rgb(neck.grey)), neck.lobe)


def taken(person, visit=0, **view):
    lobe, template = scanned(person, visit)
    return Capture(lobe, replace(template, view=Acquisition(**view)))


def probe(person, **view):
    return [taken(person, 1, **view).template]


@pytest.fixture
def registry(database):
    found = Registry(Store.at())
    for person in range(4):
        scan = taken(person, side="left", mm_per_px=0.1, settings={"probe": "L12"})
        found.enrol(Patient(f"Person {person}"), [scan], True, BY, None)
    return found


def test_a_second_scan_is_matched_after_reopening(registry):
    search = Registry(Store.at()).identify(probe(2), BY)[0]
    assert (search.decision, search.person, len(search.candidates)) == ("match", "Person 2", 4)


def test_strangers_are_ranked_but_not_named(registry):
    """Simulated people differ by little but zoom and gain, so one who shares both with another is no stranger."""
    searches = [registry.identify(probe(stranger), BY)[0] for stranger in range(10, 14)]
    assert {(search.decision, len(search.candidates)) for search in searches} == {("no_match", 4)}


@pytest.mark.parametrize("method", ["map", "knn", "ks", "kl"])
def test_the_papers_methods_rank_and_name_nobody(registry, method):
    search = registry.identify([scanned(1)[1]], BY, method)[0]
    assert (search.candidates[0].person, search.person) == ("Person 1", None)


def test_verification_is_one_to_one(registry):
    assert [registry.verify(Patient(name), probe(2), BY)[0].decision for name in ("person 2", "Person 1")] == [
        "match",
        "no_match",
    ]
    with pytest.raises(EchoslideError, match="Nobody"):
        registry.verify(Patient("Person 9"), probe(2), BY)


@pytest.mark.parametrize(
    ("view", "cause"),
    [({"side": "right"}, "lobe"), ({"mm_per_px": 0.15}, "zoom"), ({"settings": {"probe": "C5"}}, "probe")],
)
def test_unlike_scans_are_not_compared(registry, view, cause):
    search = registry.identify(probe(2, **view), BY)[0]
    assert search.decision == "cannot_assess"
    assert cause in search.reason


def test_the_threshold_tightens_as_the_registry_grows():
    threshold = metric().threshold
    assert threshold(1) == threshold(10) < threshold(100) < threshold(10_000)


def test_captions_margins_and_image_size_cannot_change_a_template():
    neck = own_neck(0)
    screen = np.random.default_rng(0).integers(0, 256, (700, 900, 3), np.uint8)
    near = geometry.depth_map(neck.lobe, neck.grey.shape) >= -BAND_PX
    screen[150:, 200:][: len(near), : near.shape[1]][near] = as_rgb(neck.grey)[near]
    template = capture(Scan("screen", screen), neck.lobe + np.array([200, 150]))[1]
    assert template.signature == pytest.approx(scanned(0)[1].signature, rel=2e-3, abs=2e-3)
    assert template.windows == pytest.approx(scanned(0)[1].windows)


@pytest.mark.parametrize(
    ("pixels", "radius", "cause"),
    [(np.zeros((200, 200, 3), np.uint8), 50, "no echo"), (scanned(0)[0].pixels, 6, "too small")],
)
def test_a_poor_scan_is_not_enrolled(pixels, radius, cause):
    with pytest.raises(EchoslideError, match=cause):
        capture(Scan("x", pixels), geometry.ellipse((80, 80), (radius, radius)))


def test_enrolment_needs_consent_and_a_name(registry):
    for person, consent, cause in (("New", False, "consent"), ("", True, "name")):
        with pytest.raises(EchoslideError, match=cause):
            registry.enrol(Patient(person), [scanned(5)], consent, BY, None)
    assert len(registry.snapshot().entries) == 4


def concerns(registry, name, *scans):
    found, _ = registry.preview(Patient(name), [scan.template for scan in scans])
    return found.concerns


def stored(registry):
    return [(entry.person, entry.view.side) for entry in Registry(registry.store).snapshot().entries]


@pytest.mark.parametrize(
    ("visit", "cause"), [(0, "same image is already enrolled, for Person 2"), (1, "matches Person 2")]
)
def test_someone_elses_scan_is_stored_only_once_its_warning_has_been_seen(registry, visit, cause):
    before, scan = stored(registry), taken(2, visit)
    seen = concerns(registry, "New", scan)
    for unseen in (None, ()):
        with pytest.raises(Unheeded, match=cause):
            registry.enrol(Patient("New"), [taken(9), scan], True, BY, unseen)
    assert (stored(registry), len(patients.everyone(registry.store))) == (before, 4)
    assert registry.enrol(Patient("New"), [scan], True, BY, seen).scans == 1
    assert audit.trail(registry.store, User.local())[0]["what"].endswith("over a warning")


def test_a_scan_that_matches_two_people_warns_of_both(registry):
    twin = taken(2, 2)
    registry.enrol(Patient("Twin"), [twin], True, BY, concerns(registry, "Twin", twin))
    assert registry.identify(probe(2), BY)[0].person is None
    warned = " ".join(concern.text for concern in concerns(registry, "New", taken(2, 1)))
    assert ("Person 2" in warned, "Twin" in warned) == (True, True)


def test_a_likeness_too_weak_to_name_anyone_is_warned_of(registry, monkeypatch):
    monkeypatch.setattr(Metric, "threshold", lambda *_: 1000)
    assert registry.identify(probe(2), BY)[0].decision == "no_match"
    (concern,) = concerns(registry, "New", taken(2, 1, side="right", mm_per_px=0.2))
    assert ("Person 2" in concern.text, concern.grave) == (True, False)


def test_a_scan_unlike_the_person_that_it_is_added_to_is_warned_of(registry):
    assert not any("resemble" in each.text for each in concerns(registry, "Person 3", taken(3, 1)))
    mixed = concerns(registry, "Person 3", taken(3, 1, side="left"), taken(0, 1, side="left", plane="transverse"))
    assert "The scan of the left lobe, transverse does not resemble the earlier scans of Person 3." in [
        c.text for c in mixed
    ]
    again = registry.enrol(registry.patient_called(" person  3"), [taken(3, 1)], True, BY, None)
    assert (again.person, again.scans) == ("Person 3", 2)


def test_someone_enrolled_after_the_preview_stops_the_enrolment(registry):
    seen = concerns(registry, "New", taken(9))
    Registry(Store.at()).enrol(Patient("Meanwhile"), [taken(9, 1)], True, BY, None)
    with pytest.raises(Unheeded, match="Meanwhile"):
        registry.enrol(Patient("New"), [taken(9)], True, BY, seen)


def test_one_scan_is_removed_and_its_number_is_not_used_again(registry):
    done = registry.enrol(Patient("New"), [taken(9, side="right"), taken(9, 1, side="left")], True, BY, None)
    number = registry.snapshot().entries[-1].number
    assert done.stored[-1] == f"scan-{number}"
    with pytest.raises(EchoslideError, match="administrator"):
        registry.remove(number, User("another"))
    registry.remove(number, BY)
    assert stored(registry)[4:] == [("New", "right")]
    registry.enrol(Patient("New"), [taken(9, 2)], True, BY, None)
    with pytest.raises(EchoslideError, match="no scan"):
        registry.remove(number, User.local())
    assert len(stored(registry)) == 6


def test_old_templates_are_rebuilt_from_their_pictures(monkeypatch):
    lobe, template = scanned(0)
    with monkeypatch.context() as older:
        older.setattr(enrolled, "FEATURE_VERSION", 0)
        Registry(Store.at()).enrol(
            Patient("Early"), [Capture(lobe, replace(template, signature=np.zeros(3)))], True, BY, None
        )
    assert Registry(Store.at()).snapshot().gallery.templates[0].signature == pytest.approx(template.signature)


def test_another_process_sees_an_erasure(registry):
    other = Registry(Store.at())
    assert len(other.snapshot().entries) == 4
    assert forget(registry.store, "person 0", User.local())["scans_erased"] == 1
    assert "Person 0" not in other.snapshot().gallery.people


def test_two_people_of_one_name_are_told_apart(database):
    registry = Registry(Store.at())
    namesakes = [Patient("Simulated person", number) for number in ("1", "2")]
    assert [registry.enrol(patient, [scanned(n)], True, BY, None).scans for n, patient in enumerate(namesakes)] == [
        1,
        1,
    ]
    assert [registry.verify(patient, probe(1), BY)[0].decision for patient in namesakes] == ["no_match", "match"]
    forget(registry.store, "2", User.local())
    assert registry.snapshot().gallery.people == ["Simulated person, ID 1"]


def test_a_second_press_does_not_enrol_the_same_scan_again(registry):
    again = registry.enrol(Patient("Person 0"), [taken(0)], True, BY, None)
    assert (again.scans, again.stored, len(stored(registry)), "same image" in again.warnings[-1]) == (1, (), 4, True)
    other_lobe = taken(0, side="right")
    assert registry.enrol(Patient("Person 0"), [other_lobe, other_lobe], True, BY, None).scans == 2
