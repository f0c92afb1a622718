import functools

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from echoslide.core.histology.case import HistologyCase
from echoslide.core.histology.edits import ChooseDetector, ReportTissueScore, SetGradePart, SetThreshold
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.samples.tissue import simulate_tissue

from .machine import PICK, SETTINGS, CaseMachine, MeantPicture

GRADE_PARTS = ("tubules", "pleomorphism")
NEAR_PX = 20


@functools.cache
def truth(seed):
    """A field, and where she may click: on its two mitoses, and on two places where there is none."""
    tissue = simulate_tissue(np.random.default_rng(seed), 2, (400, 440))
    return tissue.pixels, [*tissue.mitoses, np.array([25.0, 25.0]), np.array([410.0, 370.0])]


@functools.cache
def field_scan(seed, scale):
    return Scan("field", truth(seed)[0], scale)


class HistologyMachine(CaseMachine):
    case_type = HistologyCase
    models = ("echoslide.core.histology.case.detect",)
    scales = [Scale.square(0.00022, "a typed value"), Scale.square(0.00019, "a ruler"), None]

    def with_scan(self, case, meant, choice, **how):
        seed, scale = 5 + choice % 2, None if choice % 3 == 2 else Scale.square(0.00025, "the file")
        meant.pictures[case.next_number] = MeantPicture(scale, values={"seed": seed})
        return case.added(field_scan(seed, scale), **how)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, choice=PICK)
    def set_scale(self, pick, choice):
        picture, scale = self.picture(pick), self.scales[choice % len(self.scales)]
        for number, own in self.decide(*self.case.set_scale(picture, scale)).pictures.items():
            if number == picture.number or own.scale is None:
                own.scales[None] = scale

    @precondition(lambda self: self.case.fields)
    @rule(pick=PICK, verdicts=st.dictionaries(st.integers(0, 3), st.booleans(), min_size=1), off_px=st.integers(-4, 4))
    def judge_figures(self, pick, verdicts, off_px):
        number = list(self.case.fields)[pick % len(self.case.fields)]
        _, places = truth(self.work.meant.pictures[number].values["seed"])
        for index, accepted in verdicts.items():
            verdict = self.case.judge(self.case.pictures[number], places[index] + off_px, accepted)
            self.decide(verdict).pictures[number].values["verdict", index] = accepted

    @rule()
    def change_detector(self):
        detector = "imfrcnn" if self.case.detector == "fast" else "fast"
        self.decide(ChooseDetector(detector)).values["detector"] = detector

    @rule(threshold=st.sampled_from([None, 0.0, 0.5, 1.0]))
    def set_threshold(self, threshold):
        detector = self.case.detector
        self.decide(SetThreshold(detector, threshold)).values["threshold", detector] = threshold

    @rule(invasive=st.booleans())
    def confirm_invasive(self, invasive):
        for own in self.decide(self.case.confirm_invasive(invasive)).pictures.values():
            own.values["invasive"] = invasive and own.scale is not None

    @rule(part=st.sampled_from(GRADE_PARTS), score=st.sampled_from([None, 1, 3]))
    def set_grade_part(self, part, score):
        self.decide(SetGradePart(part, score)).values[part] = score

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, score=st.sampled_from([None, 0.3, 0.6]))
    def report_tissue_score(self, pick, score):
        number = self.picture(pick).number
        self.decide(ReportTissueScore(number, score, "uncertain")).pictures[number].values["tissue score"] = score

    def check(self, case, meant):
        detector = meant.values.get("detector", "fast")
        threshold = meant.values.get(("threshold", detector))
        assert (case.detector, case.threshold) == (detector, threshold)
        assert [case.grade_part(part) for part in GRADE_PARTS] == [meant.values.get(part) for part in GRADE_PARTS]
        counted = {number: own for number, own in meant.pictures.items() if own.scale}
        assert list(case.fields) == list(counted)
        assert case.count.invasive == (bool(counted) and all(own.values.get("invasive") for own in counted.values()))
        accepted = sum(self.check_field(case.fields[number], own) for number, own in counted.items())
        assert case.count.mitoses - case.count.unreviewed == accepted
        for number, own in meant.pictures.items():
            reported = case.reported_tissue_score(case.pictures[number])
            assert (reported.score if reported else None) == own.values.get("tissue score")

    def check_field(self, field, own):
        """Gives how many figures she accepted."""
        verdicts = []
        for index, place in enumerate(truth(own.values["seed"])[1]):
            verdict = own.values.get(("verdict", index))
            if verdict is not None:
                there = [figure for figure in field.figures if np.hypot(*(figure.centre - place)) < NEAR_PX]
                assert [figure.accepted for figure in there] == [verdict]
                verdicts.append(verdict)
        assert sum(figure.accepted is not None for figure in field.figures) == len(verdicts)
        return sum(verdicts)


TestHistologySequences = HistologyMachine.TestCase
TestHistologySequences.settings = SETTINGS
