import functools
from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scan
from echoslide.core.records import registry as registry_module
from echoslide.core.records.erasure import forget
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.core.review.patient import Patient
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.thyroid.lobe import BAND_PX
from echoslide.core.thyroid.matcher import metric_for
from echoslide.core.thyroid.template import Acquisition, capture

BY = User("sonographer")


@functools.cache
def scanned(person, visit=0):
    neck = simulate_neck(7000 + person, visit)
    return capture(Scan("neck", as_rgb(neck.grey)), neck.lobe)


def probe(person, **view):
    return replace(scanned(person, 1)[1], view=Acquisition(**view))


@pytest.fixture
def registry(database):
    found = Registry(Store.at())
    for person in range(4):
        lobe, template = scanned(person)
        found.enrol(
            Patient(f"Person {person}"),
            lobe,
            replace(template, view=Acquisition("left", None, 0.1, {"probe": "L12"})),
            True,
            BY,
        )
    return found


def test_a_second_scan_is_matched_after_reopening(registry):
    search = Registry(Store.at()).identify(probe(2), BY)
    assert (search.decision, search.person, len(search.candidates)) == ("match", "Person 2", 4)


def test_strangers_are_ranked_but_not_named(registry):
    searches = [registry.identify(probe(stranger), BY) for stranger in range(10, 20)]
    assert {(search.decision, len(search.candidates)) for search in searches} == {("no_match", 4)}


@pytest.mark.parametrize("method", ["map", "knn", "ks", "kl"])
def test_the_papers_methods_rank_and_name_nobody(registry, method):
    search = registry.identify(scanned(1)[1], BY, method)
    assert (search.candidates[0].person, search.person) == ("Person 1", None)


def test_verification_is_one_to_one(registry):
    assert [registry.verify(Patient(name), probe(2), BY).decision for name in ("person 2", "Person 1")] == [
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
    search = registry.identify(probe(2, **view), BY)
    assert search.decision == "cannot_assess"
    assert cause in search.reason


def test_the_threshold_tightens_as_the_registry_grows():
    metric = metric_for(probe(0).signature)
    assert metric.threshold(1) == metric.threshold(10) < metric.threshold(100) < metric.threshold(10_000)


def test_captions_margins_and_image_size_cannot_change_a_template():
    neck = simulate_neck(7000, 0)
    screen = np.random.default_rng(0).integers(0, 256, (700, 900, 3), np.uint8)
    near = geometry.depth_map(neck.lobe, neck.grey.shape) >= -BAND_PX
    screen[150:490, 200:640][near] = as_rgb(neck.grey)[near]
    template = capture(Scan("screen", screen), neck.lobe + np.array([200, 150]))[1]
    assert template.signature == pytest.approx(scanned(0)[1].signature)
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
            registry.enrol(Patient(person), *scanned(5), consent, BY)
    assert len(registry.snapshot().entries) == 4


def test_duplicates_are_pointed_out(registry):
    assert "same image" in registry.enrol(Patient("New"), *scanned(0), True, BY).warnings[0]
    assert "matches Person 2" in registry.enrol(Patient("Other"), *scanned(2, 1), True, BY).warnings[0]
    again = registry.enrol(registry.patient_called(" person  3"), *scanned(3, 1), True, BY)
    assert (again.person, again.scans) == ("Person 3", 2)


def test_old_templates_are_rebuilt_from_their_pictures(monkeypatch):
    lobe, template = scanned(0)
    with monkeypatch.context() as older:
        older.setattr(registry_module, "FEATURE_VERSION", 0)
        Registry(Store.at()).enrol(Patient("Early"), lobe, replace(template, signature=np.zeros(3)), True, BY)
    assert Registry(Store.at()).snapshot().gallery.signatures[0] == pytest.approx(template.signature)


def test_another_process_sees_an_erasure(registry):
    other = Registry(Store.at())
    assert len(other.snapshot().entries) == 4
    assert forget(registry.store, "person 0", User.local())["scans_erased"] == 1
    assert "Person 0" not in other.snapshot().gallery.people


def test_two_people_of_one_name_are_told_apart(database):
    registry = Registry(Store.at())
    namesakes = [Patient("Simulated person", number) for number in ("1", "2")]
    assert [registry.enrol(patient, *scanned(n), True, BY).scans for n, patient in enumerate(namesakes)] == [1, 1]
    assert [registry.verify(patient, probe(1), BY).decision for patient in namesakes] == ["no_match", "match"]
    forget(registry.store, "2", User.local())
    assert registry.snapshot().gallery.people == ["Simulated person, ID 1"]


def test_a_second_press_does_not_enrol_the_same_scan_again(registry):
    lobe, template = scanned(0)
    again = registry.enrol(Patient("Person 0"), lobe, template, True, BY)
    assert (again.scans, len(Registry(Store.at()).snapshot().entries), "same image" in again.warnings[0]) == (
        1,
        4,
        True,
    )
    other_lobe = replace(template, view=Acquisition("right"))
    assert registry.enrol(Patient("Person 0"), lobe, other_lobe, True, BY).scans == 2
