import functools

import cv2
import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scale
from echoslide.core.ovary.case import OVARIES, VIEWS, Case, Picture
from echoslide.core.ovary.edits import (
    DIAMETERS,
    AnswerHistory,
    ChooseGuideline,
    SetDiameter,
    SetWholeCount,
    SetYearsSinceMenarche,
)
from echoslide.core.ovary.morphology import GUIDELINES, HISTORY_LABELS
from echoslide.core.samples.ovary import DrawnOvary, Scanner, simulate_ovary

from ..examples import split_clip
from .machine import FRAMES, PICK, SETTINGS, SIDES, MeantPicture, UltrasoundMachine

PANE_PX = 280
FOLLICLES = {(0, "left"): 12, (0, "right"): 4, (1, "left"): 7, (1, "right"): 10}


@functools.cache
def truth(frame, side):
    """One pane, with its outlines in the whole screen's pixels."""
    drawn = simulate_ovary(np.random.default_rng(7), FOLLICLES[frame, side], Scanner(), 2 * PANE_PX)
    corner = (PANE_PX * SIDES.index(side), 0)
    grey = cv2.resize(drawn.grey, (PANE_PX, PANE_PX), interpolation=cv2.INTER_AREA)
    return DrawnOvary(grey, drawn.ovary / 2 + corner, [outline / 2 + corner for outline in drawn.follicles])


@functools.cache
def places(frame, side):
    """Where she may click: on three follicles, and on the stroma that lies furthest from any."""
    drawn = truth(frame, side)
    centres = np.array([outline.mean(axis=0) for outline in drawn.follicles])
    inner = (drawn.ovary + drawn.ovary.mean(axis=0)) / 2
    return [*centres[:3], inner[geometry.distances(inner, centres).min(axis=1).argmax()]]


@functools.cache
def read_clip(scale):
    return Picture.read(split_clip([[as_rgb(truth(frame, side).grey) for side in SIDES] for frame in FRAMES], scale))


def side_outlined(section):
    if section.outline is not None:
        for side in SIDES:
            if geometry.outline_dice(section.outline, truth(0, side).ovary, section.scan.pixels.shape) > 0.8:
                return side
    return None


def outlines(follicles):
    return {follicle.outline.tobytes() for follicle in follicles}


def marked_places(section, frame, side):
    def marked(place):
        return any(geometry.depth_inside(follicle.outline, place) >= 0 for follicle in section.follicles)

    return {index for index, place in enumerate(places(frame, side)) if marked(place)}


class OvaryMachine(UltrasoundMachine):
    case_type = Case
    models = ("echoslide.core.ovary.questions.propose_section", "echoslide.core.ovary.questions.propose_from_seeds")
    scales = [Scale.square(0.2, "a typed value"), Scale.square(0.26, "a ruler"), None]

    def with_scan(self, case, meant, choice, **how):
        picture = read_clip([Scale.square(0.23, "the file"), None][choice % 2])
        view = None if meant.pictures else VIEWS[0]
        meant.pictures[case.next_number] = MeantPicture(picture.scan.scale, picture.frame, values={"view": view})
        return case.added(picture, **how)

    def clicks_round(self, frame, side):
        return geometry.resample(truth(frame, side).ovary, 8)

    def ovary_on_screen(self, pick):
        """A picture, and the side that is outlined in it. Where the model finds neither ovary, she outlines one."""
        if side_outlined(self.case.sections[self.picture(pick).number]) is None:
            self.outline(pick, "left", "clicked")
        picture = self.picture(pick)
        return picture, side_outlined(self.case.sections[picture.number])

    @precondition(lambda self: self.case.pictures)
    @rule(
        pick=PICK,
        clicks=st.lists(st.integers(0, 3), min_size=1, max_size=3),
        then_outline=st.sampled_from(["dragged", "clicked", None]),
    )
    def click_follicles(self, pick, clicks, then_outline):
        for index in clicks:
            picture, side = self.ovary_on_screen(pick)
            section, frame = self.case.sections[picture.number], picture.frame
            marked, count = marked_places(section, frame, side), len(section.follicles)
            edits = self.case.follicle_clicked(picture, places(frame, side)[index])
            own = self.decide(*edits).pictures[picture.number]
            after = self.case.sections[picture.number]
            assert len(after.follicles) == (count - 1 if index in marked else count + 1)
            own.values["follicles", frame, side] = marked ^ {index}, outlines(after.follicles)
        self.look_round(pick)
        if then_outline:
            self.outline(pick, side, then_outline)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, mass=st.booleans())
    def judge_mass(self, pick, mass):
        picture, side = self.ovary_on_screen(pick)
        own = self.decide(*self.case.judge_mass(picture, mass)).pictures[picture.number]
        # A mass is there on every frame, and on the whole screen whatever is outlined there.
        for frame in FRAMES if mass else [picture.frame]:
            own.values["mass", frame, side, side] = mass
            for outlined in [*SIDES, None] if mass else [side]:
                own.values["mass", frame, None, outlined] = mass
        self.look_round(pick)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK)
    def confirm_sizes(self, pick):
        picture, side = self.ovary_on_screen(pick)
        own = self.decide(self.case.confirm_sizes(picture)).pictures[picture.number]
        follicles = self.case.sections[picture.number].follicles
        own.values["confirmed", picture.frame, side] = outlines(follicles)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, view=st.sampled_from([*VIEWS, None]))
    def set_view(self, pick, view):
        picture = self.picture(pick)
        pictures = self.decide(*self.case.set_view(picture, view)).pictures
        own = pictures[picture.number]
        for other in pictures.values():
            if view and other.values["view"] == view:
                other.values["view"] = own.values["view"]
        own.values["view"] = view

    @rule(ovary=st.sampled_from(OVARIES), count=st.sampled_from([None, 0, 8, 22]))
    def type_count(self, ovary, count):
        self.decide(SetWholeCount(ovary, count)).values["count", ovary] = count

    @rule(ovary=st.sampled_from(OVARIES), diameter=st.sampled_from(DIAMETERS), mm=st.sampled_from([None, 20.0, 31.5]))
    def type_diameter(self, ovary, diameter, mm):
        self.decide(SetDiameter(ovary, diameter, mm)).values[diameter, ovary] = mm

    @rule(question=st.sampled_from(list(HISTORY_LABELS)), answer=st.sampled_from([True, False, None]))
    def answer_history(self, question, answer):
        self.decide(AnswerHistory(question, answer)).values[question] = answer

    @rule(years=st.sampled_from([None, 0.0, 12.0]))
    def type_years_since_menarche(self, years):
        self.decide(SetYearsSinceMenarche(years)).values["years_since_menarche"] = years

    @rule(edition=st.sampled_from(list(GUIDELINES)))
    def choose_guideline(self, edition):
        self.decide(ChooseGuideline(edition)).values["edition"] = edition

    def check(self, case, meant):
        assert case.edition == meant.values.get("edition", "2023")
        assert vars(case.history) == {question: meant.values.get(question) for question in vars(case.history)}
        for ovary in OVARIES:
            assert case.whole_count(ovary) == meant.values.get(("count", ovary))
            assert case.typed_diameters_mm(ovary) == {name: meant.values.get((name, ovary)) for name in DIAMETERS}
        views = {own.values["view"]: number for number, own in meant.pictures.items() if own.values["view"]}
        assert {view: picture.number for view, picture in case.views.items()} == views
        for number, own in meant.pictures.items():
            self.check_section(case.sections[number], own)

    def check_section(self, section, own):
        side = side_outlined(section)
        assert section.mass == own.values.get(("mass", own.frame, own.pane, side), section.mass)
        if reviewed := own.values.get(("follicles", own.frame, side)):
            assert (marked_places(section, own.frame, side), outlines(section.follicles)) == reviewed
        elif side:
            assert not any(follicle.added for follicle in section.follicles)
        vouched_for = own.values.get(("confirmed", own.frame, side))
        proposed = outlines(follicle for follicle in section.follicles if not follicle.added)
        if vouched_for is None:
            assert not (section.sizes_confirmed and proposed)
        elif proposed <= vouched_for:
            assert section.sizes_confirmed


TestOvarySequences = OvaryMachine.TestCase
TestOvarySequences.settings = settings(SETTINGS, max_examples=35)  # its steps are the slowest
