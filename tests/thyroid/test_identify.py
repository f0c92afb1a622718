import functools
from dataclasses import replace

import pytest

from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scan
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.thyroid import template as template_module
from echoslide.core.thyroid.identify import Gallery, identify
from echoslide.core.thyroid.template import capture


@functools.cache
def scanned(person, visit):
    neck = simulate_neck(7000 + person, visit)
    return capture(Scan("neck", as_rgb(neck.grey)), neck.lobe)


def template(person, visit=0):
    return scanned(person, visit)[1]


def test_two_people_who_both_pass_the_threshold_alike_are_not_told_apart():
    twin = replace(template(2), signature=template(2).signature + 1e-3, digest="another scan")
    search = identify(Gallery(["Ann", "Her twin", "Bea"], [template(2), twin, template(0)]), template(2, 1))
    first, second, _ = search.candidates
    assert {first.person, second.person} == {"Ann", "Her twin"}
    assert second.score > search.threshold
    assert (search.decision, search.person) == ("cannot_assess", None)


def test_two_scans_of_one_person_are_not_rivals():
    again = replace(template(2), digest="another scan")
    search = identify(Gallery(["Ann", "Ann", "Bea"], [template(2), again, template(0)]), template(2, 1))
    assert (search.decision, search.person) == ("match", "Ann")


@pytest.mark.parametrize(("method", "measured"), [("best", 0), ("map", 3)])
def test_windows_are_measured_once_and_only_for_the_papers_methods(monkeypatch, method, measured):
    lobes, describe = [], template_module.describe
    monkeypatch.setattr(template_module, "describe", lambda lobe: lobes.append(lobe) or describe(lobe))
    ann, bea, probe = (scanned.__wrapped__(*scan)[1] for scan in ((2, 0), (0, 0), (2, 1)))
    for _ in range(2):
        assert identify(Gallery(["Ann", "Bea"], [ann, bea]), probe, method).candidates[0].person == "Ann"
    assert len(lobes) == measured
