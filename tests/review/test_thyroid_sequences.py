import functools

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scale
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.thyroid.edits import ChooseEdgeMap, SetPlane, SetSide

from ..examples import split_clip
from .machine import FRAMES, PANES, PICK, SETTINGS, SIDES, MeantPicture, UltrasoundMachine

PLANES = ("transverse", "longitudinal")


@functools.cache
def neck(frame, side):
    return simulate_neck(7000, frame, left=side == "right")


def lobe_on_screen(frame, side):
    drawn = neck(frame, side)
    return drawn.lobe + (drawn.grey.shape[1] * SIDES.index(side), 0)


@functools.cache
def clip(scale):
    return split_clip([[as_rgb(neck(frame, side).grey) for side in SIDES] for frame in FRAMES], scale)


def state(own, name, value):
    """What is said in one pane is not said of the other."""
    for pane in (own.pane, None) if own.pane else PANES:
        own.values[name, pane] = value


def side_outlined(own):
    seeds = own.seeds.get((own.frame, own.pane))
    return SIDES[int(seeds[0].at[0] // neck(0, "left").grey.shape[1])] if seeds else None


def stated(own, name):
    return own.values.get((name, own.pane or side_outlined(own)))


class ThyroidMachine(UltrasoundMachine):
    case_type = ThyroidCase
    models = ("echoslide.core.thyroid.case.propose_outline",)
    scales = [Scale.square(0.08, "a typed value"), Scale((0.1, 0.12), "a ruler"), None]

    def with_scan(self, case, meant, choice, **how):
        scan = clip(None if choice % 3 == 2 else Scale.square(0.1, "the file"))
        meant.pictures[case.next_number] = MeantPicture(scan.scale)
        return case.added(scan, **how)

    def clicks_round(self, frame, side):
        return geometry.resample(lobe_on_screen(frame, side), 8)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, side=st.sampled_from([*SIDES, None]))
    def set_side(self, pick, side):
        number = self.picture(pick).number
        state(self.decide(SetSide(number, side)).pictures[number], "side", side)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, plane=st.sampled_from([*PLANES, None]))
    def set_plane(self, pick, plane):
        number = self.picture(pick).number
        state(self.decide(SetPlane(number, plane)).pictures[number], "plane", plane)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, edge_map=st.sampled_from(["learned", "gvf"]))
    def choose_edge_map(self, pick, edge_map):
        number = self.picture(pick).number
        self.decide(ChooseEdgeMap(number, edge_map)).pictures[number].values["edge map"] = edge_map

    @rule(side=st.sampled_from(SIDES), pane=st.sampled_from(PANES))
    def finish_two_planes(self, side, pane):
        """Left to chance, a case would seldom be fit to sign or have a volume."""
        if len(self.case.pictures) < 2:
            self.add_picture(0)
        self.change_pane(0, pane)
        if pane:
            self.change_pane(1, SIDES[1 - SIDES.index(pane)])
        for pick in range(len(self.case.pictures)):
            if not self.picture(pick).seeds:
                self.outline(pick, side, "clicked")
            self.set_side(pick, side)
            self.set_plane(pick, [*PLANES, None][pick])

    def check(self, case, meant):
        for number, own in meant.pictures.items():
            lobe, seeds = case.lobes[number], own.seeds.get((own.frame, own.pane))
            assert (lobe.side, lobe.plane) == (stated(own, "side"), stated(own, "plane"))
            assert (lobe.outline is not None) == bool(seeds)
            if seeds:
                mm2_per_px = own.scale.mm_per_px[0] * own.scale.mm_per_px[1] if own.scale else 1
                drawn_area = geometry.area(lobe_on_screen(own.frame, side_outlined(own))) * mm2_per_px
                assert lobe.size.area == pytest.approx(drawn_area, rel=0.15)
                assert bool(lobe.outline.versions) == (own.values.get("edge map", "learned") == "learned")
        for side in SIDES:
            lobe = case.gland.lobes.get(side)
            if lobe and "as both right and left" in (lobe.lacks or ""):
                assert self.gives_one_lobe_both_sides(meant)
            else:
                assert bool(lobe and lobe.ml) == self.has_two_planes(meant, side)

    def gives_one_lobe_both_sides(self, meant):
        said = {(side_outlined(own), stated(own, "side")) for own in meant.pictures.values() if side_outlined(own)}
        return any({(half, "left"), (half, "right")} <= said for half in SIDES)

    def has_two_planes(self, meant, side):
        measured = [
            own
            for own in meant.pictures.values()
            if stated(own, "side") == side and stated(own, "plane")
            if own.seeds.get((own.frame, own.pane))
        ]
        if sorted(stated(own, "plane") for own in measured) != sorted(PLANES):
            return False
        first, second = measured
        return bool(first.scale and second.scale) and side_outlined(first) != side_outlined(second)


TestThyroidSequences = ThyroidMachine.TestCase
TestThyroidSequences.settings = SETTINGS
