import functools
from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scan
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.thyroid import template as template_module
from echoslide.core.thyroid.gallery import Gallery
from echoslide.core.thyroid.identify import Candidate, Search, identify
from echoslide.core.thyroid.odds import odds_text, strengths
from echoslide.core.thyroid.template import Acquisition, Template, capture
from echoslide.core.training.datasets import thyroids
from echoslide.core.training.datasets.thyroids import OutlinedNeck

from ..examples import own_neck


@functools.cache
def scanned(person, visit):
    neck = own_neck(person, visit)
    return capture(Scan("neck", as_rgb(neck.grey)), neck.lobe)


def template(person, visit=0):
    return scanned(person, visit)[1]


@functools.cache
def alike(person, visit):
    """All with the same settings."""
    neck = simulate_neck(7000 + person, visit)
    return capture(Scan("neck", as_rgb(neck.grey)), neck.lobe).template


def alike_gallery(people):
    return Gallery([f"Person {person}" for person in range(people)], [alike(person, 0) for person in range(people)])


def gallery(*people):
    return Gallery([f"Person {person}" for person in people], [template(person) for person in people])


def test_two_people_who_both_pass_the_threshold_alike_are_not_told_apart():
    twin = replace(template(2), digest="another scan")
    search = identify(gallery(0, 1, 2, 3).plus("Her twin", [twin]), [template(2, 1)])
    first, second, *_ = search.candidates
    assert {first.person, second.person} == {"Person 2", "Her twin"}
    assert second.score > search.threshold
    assert (search.decision, search.person) == ("cannot_assess", None)


def test_two_scans_of_one_person_are_not_rivals():
    again = replace(template(2), digest="another scan")
    search = identify(gallery(0, 1, 2, 3).plus("Person 2", [again]), [template(2, 1)])
    assert (search.decision, search.person) == ("match", "Person 2")


def test_pictures_of_two_people_in_one_search_name_neither():
    search = identify(gallery(0, 1, 2, 3), [template(2, 1), template(0, 1)])
    assert (search.decision, "disagree" in search.reason) == ("cannot_assess", True)


def test_one_strong_picture_does_not_outweigh_a_strangers():
    assert identify(gallery(0, 1, 2, 3), [template(2), template(10, 1)]).person is None


def test_each_picture_is_held_against_its_own_lobe_and_all_of_them_count():
    def side(person, visit, name):
        return replace(template(person, visit), view=Acquisition(name))

    enrolled = [side(0, 0, "right"), side(1, 0, "left"), side(2, 0, "right"), side(3, 0, "left")]
    both = Gallery(["Ann", "Ann", "Bea", "Bea"], enrolled)
    probes = [side(2, 1, "right"), side(3, 1, "left")]
    singly = [identify(both, [probe]).candidates[0].score for probe in probes]
    together = identify(both, probes)
    assert (together.person, together.candidates[0].score) == ("Bea", pytest.approx(np.mean(singly), abs=1e-3))
    assert identify(both, [side(2, 1, "left")]).person is None


@pytest.mark.parametrize("people", [1, 3, 12])
def test_strangers_from_a_scanner_that_the_matcher_never_saw_are_not_named(people):
    """It is fitted to real nodules alone, so to it all simulated necks look alike."""
    enrolled = alike_gallery(people)
    assert sum(identify(enrolled, [alike(stranger, 1)]).person is not None for stranger in range(20, 40)) <= 1


@pytest.mark.parametrize(("gain", "zoom"), [(1, 1), (0.8, 1), (1.2, 0.9)])
def test_a_second_scan_comes_first_under_other_settings(gain, zoom):
    enrolled, firsts = alike_gallery(10), 0
    for person in range(10):
        neck = simulate_neck(7000 + person, 1)
        lobe = OutlinedNeck("", as_rgb(neck.grey), neck.lobe).retaken(gain, zoom).lobe()
        firsts += identify(enrolled, [Template.of(lobe, Acquisition(), "")]).candidates[0].person == f"Person {person}"
    assert firsts >= 9


def test_a_grown_gallery_scores_as_one_made_at_once():
    grown = gallery(0, 1)
    grown.scores([template(0)])
    probes = [template(2, 1)]
    assert grown.plus("Person 2", [template(2)]).scores(probes) == pytest.approx(gallery(0, 1, 2).scores(probes), 1e-3)


def test_real_second_scans_come_first_and_few_strangers_are_named(real_data):
    pairs = thyroids.nodule_pairs(real_data, thyroids.panes(real_data, "test"), "same_screen")
    first, second = ([Template.of(pair[n].lobe(), Acquisition(), str(n)) for pair in pairs] for n in (0, 1))
    people = [pair[0].person for pair in pairs]
    found = [identify(Gallery(people, first), [probe]) for probe in second]
    assert np.mean([search.candidates[0].person == own for search, own in zip(found, people, strict=True)]) > 0.7
    absent = [Gallery(people[:n] + people[n + 1 :], first[:n] + first[n + 1 :]) for n in range(len(people))]
    assert sum(identify(others, [probe]).person is not None for others, probe in zip(absent, second, strict=True)) <= 1


@pytest.mark.parametrize(
    ("odds", "text"),
    [
        (1.2, "No telling: about even odds"),
        (4.2, "Weak likeness: about 4 to 1 for the same person"),
        (230, "Strong likeness: about 200 to 1 for the same person"),
        (1e40, "Very strong likeness: over 1,000 to 1 for the same person"),
        (1 / 33, "Unlike: about 30 to 1 against the same person"),
    ],
)
def test_odds_are_put_in_words(odds, text):
    assert odds_text(np.log(odds)) == text


def test_the_papers_scores_get_the_digits_that_tell_them_apart():
    close = tuple(Candidate("", score, 0, 0) for score in (-0.012341, -0.012349, -7))
    assert strengths(Search("cannot_assess", "", close)) == ["Score -0.01234", "Score -0.01235", "Score -7"]


@pytest.mark.parametrize(("method", "measured"), [("best", 0), ("map", 3)])
def test_windows_are_measured_once_and_only_for_the_papers_methods(monkeypatch, method, measured):
    lobes, describe = [], template_module.describe
    monkeypatch.setattr(template_module, "describe", lambda lobe: lobes.append(lobe) or describe(lobe))
    ann, bea, probe = (scanned.__wrapped__(*scan)[1] for scan in ((2, 0), (0, 0), (2, 1)))
    for _ in range(2):
        assert identify(Gallery(["Ann", "Bea"], [ann, bea]), [probe], method).candidates[0].person == "Ann"
    assert len(lobes) == measured
