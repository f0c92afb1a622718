"""Random sequences of decisions on two cases, each checked against a plain record of what its user meant.

The record knows nothing of edits or proposals. It is overwritten in place, and undo puts back a copy.
"""

import copy
import pkgutil
from dataclasses import dataclass, field, replace
from datetime import date
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from echoslide.core.contour.fit import Seed, as_hints
from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.scan import Scale
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import ChooseFrame, ChoosePane, Redact, RemovePicture, SetExamDate, SetNote, SetPatient
from echoslide.core.review.patient import Patient

from ..examples import reopened

SETTINGS = settings(max_examples=50, stateful_step_count=50, suppress_health_check=list(HealthCheck))
SIDES = ("left", "right")
PANES = (None, *SIDES)
FRAMES = (0, 1)
USERS = st.sampled_from(["first", "second"])
PICK = st.integers(0, 23)

_PATIENTS = [Patient(), Patient("Doe, Jane"), Patient("Doe, Jane", "7"), Patient("Doe, Jane", "7", date(1990, 2, 28))]
_BOXES = [(0, 0, 40, 12), (30, 5, 90, 25), (100, 100, 160, 160)]
_MOST_PICTURES = 3


def signed_part(case):
    """All that a reader takes a signature to vouch for."""
    report = report_of(case)
    drawn = [
        (view.scan.digest, [(f.kind, f.decided_by, f.values, f.outline.tobytes()) for f in view.findings])
        for view in report.views
    ]
    return case.patient, case.exam_date, case.note, report.summary, report.values, drawn


def everything(case):
    """All that can be seen of a case, but for its log."""
    pictures = [(n, p.frame, p.pane, p.scan.scale, p.seeds, p.redactions) for n, p in case.pictures.items()]
    chart = Chart.of(case)
    return signed_part(case), pictures, chart.reviewed_by, chart.reviewed_at


@dataclass
class MeantPicture:
    file_scale: Scale | None
    frame: int = 0
    pane: str | None = None
    scales: dict = field(default_factory=dict)  # by pane
    scaled_panes: set = field(default_factory=set)  # those whose scale is their own, and not borrowed
    seeds: dict = field(default_factory=dict)  # by frame and pane
    redactions: set = field(default_factory=set)
    values: dict = field(default_factory=dict)  # whatever else its tool lets a user say of a picture

    @property
    def scale(self):
        return self.scales.get(self.pane) or self.file_scale


@dataclass
class Meant:
    patient: Patient = Patient()
    exam_date: date | None = None
    note: str = ""
    pictures: dict[int, MeantPicture] = field(default_factory=dict)
    values: dict = field(default_factory=dict)  # whatever else its tool lets a user say of a case
    signed_by: str | None = None  # while nothing but redactions has been decided since


@dataclass
class Work:
    """One case, with what was meant before each step that can be undone and after each that can be redone."""

    case: object
    meant: Meant
    past: list = field(default_factory=list)  # each with its signer, if the step was a signature
    future: list = field(default_factory=list)
    signed: list = field(default_factory=list)  # who signed what, ever
    logged: list = field(default_factory=list)  # who made each step


class CaseMachine(RuleBasedStateMachine):
    """What all tools share. A tool's machine adds its own decisions, and `check`."""

    case_type: type
    models: tuple[str, ...]  # the functions that run one
    scales: list
    _answers: dict = {}  # of the real models, kept from one sequence to the next

    def __init__(self):
        super().__init__()
        self.model_runs = 0
        self.patches = [self._watch(name) for name in self.models]

    def _watch(self, name):
        real = pkgutil.resolve_name(name)

        def counted(scan, *arguments):
            self.model_runs += 1
            key = (name, scan.digest, scan.scale, *arguments)
            if key not in self._answers:
                self._answers[key] = real(scan, *arguments)
            return self._answers[key]

        patch = mock.patch(name, counted)
        patch.start()
        return patch

    def teardown(self):
        for patch in self.patches:
            patch.stop()

    def with_scan(self, case, meant, choice, **how):
        """Add one of the tool's scans to the case, and to what is meant. Gives the case."""
        raise NotImplementedError

    def check(self, case, meant):
        """Assert that the tool's own decisions hold."""
        raise NotImplementedError

    @initialize(choice=PICK, signs_at_every_chance=st.booleans())
    def open_two_cases_on_the_same_scan(self, choice, signs_at_every_chance):
        self.signs_at_every_chance = signs_at_every_chance
        meant = Meant()
        case = self.with_scan(self.case_type(), meant, choice, opening=True)
        self.work, self.other = Work(case, meant), Work(case, copy.deepcopy(meant))
        self.other_as_left = everything(case)

    @property
    def case(self):
        return self.work.case

    def picture(self, pick):
        pictures = list(self.case.pictures.values())
        return pictures[pick % len(pictures)]

    def step(self, by="first", signing=False, keeps_signature=False):
        """Begin a step. Gives the record, for the caller to write what it means."""
        self.work.past.append((copy.deepcopy(self.work.meant), by if signing else None))
        self.work.future.clear()
        self.work.logged.append(by)
        if not keeps_signature:
            self.work.meant.signed_by = None
        return self.work.meant

    def decide(self, *edits, by="first", keeps_signature=False):
        if self.signs_at_every_chance:
            self.sign("first")
        self.work.case = self.case.decided(*edits, by=by)
        return self.step(by, keeps_signature=keeps_signature)

    @rule()
    def turn_to_the_other_case(self):
        self.other_as_left = everything(self.case)
        self.work, self.other = self.other, self.work

    @rule(patient=st.sampled_from(_PATIENTS), by=USERS)
    def set_patient(self, patient, by):
        self.decide(SetPatient(patient), by=by).patient = patient

    @rule(day=st.sampled_from([None, date(2024, 5, 1), date(2024, 5, 2)]), by=USERS)
    def set_exam_date(self, day, by):
        self.decide(SetExamDate(day), by=by).exam_date = day

    @rule(text=st.sampled_from(["", "Rescan in May.", "No rescan."]), by=USERS)
    def write_note(self, text, by):
        self.decide(SetNote(text), by=by).note = text

    @precondition(lambda self: len(self.case.pictures) < _MOST_PICTURES)
    @rule(choice=PICK)
    def add_picture(self, choice):
        self.work.case = self.with_scan(self.case, self.step(), choice, by="first")

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, then_undo=st.booleans())
    def remove_picture(self, pick, then_undo):
        number = self.picture(pick).number
        del self.decide(RemovePicture(number)).pictures[number]
        with pytest.raises(EchoslideError, match="no longer in this case"):
            self.case.decided(Redact(number, _BOXES[0], True))
        if then_undo or not self.case.pictures:  # with no picture, the rest of a sequence would try very little
            self.what_was_meant_holds()
            self.undo("first")

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, box=st.sampled_from(_BOXES))
    def hide_or_uncover(self, pick, box):
        number = self.picture(pick).number
        hidden = box not in self.work.meant.pictures[number].redactions
        self.decide(Redact(number, box, hidden), keeps_signature=True).pictures[number].redactions ^= {box}

    @rule(by=USERS)
    def sign(self, by):
        if self.case.unfinished():
            with pytest.raises(EchoslideError, match="cannot be signed yet"):
                self.case.signed(by)
        elif Chart.of(self.case).reviewed_by != by:
            self.work.case = self.case.signed(by)
            self.step(by, signing=True).signed_by = by
            self.work.signed.append((by, signed_part(self.case)))

    @rule(signer=USERS, by=USERS)
    def sign_withdraw_and_redo(self, signer, by):
        self.sign(signer)
        self.undo(signer)
        self.a_signature_stands_only_on_what_was_signed()
        self.redo(by)

    @rule(by=USERS)
    def undo(self, by):
        work = self.work
        work.case = work.case.undone(by)
        if work.past:
            earlier, signer = work.past.pop()
            work.future.append((work.meant, signer))
            work.meant = earlier
            work.logged.append(by)

    @rule(by=USERS)
    def redo(self, by):
        work = self.work
        work.case = work.case.redone(by)
        if work.future and work.future[-1][1] in (None, by):
            later, signer = work.future.pop()
            work.past.append((work.meant, signer))
            work.meant = later
            work.logged.append(by)

    @rule(steps=st.integers(1, 6))
    def undo_then_redo_changes_nothing(self, steps):
        before, runs = everything(self.case), self.model_runs
        signers = [signer or "first" for _, signer in self.work.past[-steps:]]
        for _ in signers:
            self.undo("second")
        for by in signers:
            self.redo(by)
        assert (everything(self.case), self.model_runs) == (before, runs)

    @rule()
    def save_and_reopen_changes_nothing(self):
        saved, runs = self.case, self.model_runs
        self.work.case = reopened(saved)
        assert (everything(self.case), self.case.log(), self.model_runs) == (everything(saved), saved.log(), runs)

    @invariant()
    def what_was_meant_holds(self):
        case, meant = self.case, self.work.meant
        assert (case.patient, case.exam_date, case.note) == (meant.patient, meant.exam_date, meant.note)
        assert list(case.pictures) == list(meant.pictures)
        for number, picture in case.pictures.items():
            own = meant.pictures[number]
            assert (picture.frame, picture.pane, picture.scan.scale) == (own.frame, own.pane, own.scale)
            assert set(picture.redactions) == own.redactions
        assert case.can_undo == bool(self.work.past)
        assert [line.by for line in case.log()] == self.work.logged
        self.check(case, meant)

    @invariant()
    def a_signature_stands_only_on_what_was_signed(self):
        signer = Chart.of(self.case).reviewed_by
        if self.work.meant.signed_by:
            assert signer == self.work.meant.signed_by
        if signer:
            assert signer in [by for _, by in self.work.past], "The signature was withdrawn."
            assert (signer, signed_part(self.case)) in self.work.signed

    @invariant()
    def the_other_case_is_untouched(self):
        worked_out_afresh = replace(self.other.case)
        assert everything(worked_out_afresh) == self.other_as_left


class UltrasoundMachine(CaseMachine):
    """For tools whose scans are clips of a split screen, with an organ on each side."""

    def clicks_round(self, frame, side):
        raise NotImplementedError

    def seeds_round(self, frame, side, shape):
        first, *rest = as_hints(self.clicks_round(frame, side))
        dragged = Seed(first.hint, (first.at[0] + 2, first.at[1] - 2))
        return {"clicked": (first, *rest), "dragged": (dragged, *rest), "cleared": ()}[shape]

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK)
    def change_frame(self, pick):
        picture = self.picture(pick)
        frame = 1 - picture.frame
        if frame in picture.original.frames_at_hand:
            self.decide(ChooseFrame(picture.number, frame)).pictures[picture.number].frame = frame
        else:
            with pytest.raises(EchoslideError, match="Add the clip again"):
                self.case.decided(ChooseFrame(picture.number, frame))

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, pane=st.sampled_from(PANES))
    def change_pane(self, pick, pane):
        number = self.picture(pick).number
        self.decide(ChoosePane(number, pane)).pictures[number].pane = pane

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, choice=PICK)
    def set_scale(self, pick, choice):
        picture, scale = self.picture(pick), self.scales[choice % len(self.scales)]
        own = self.decide(picture.set_scale(scale)).pictures[picture.number]
        aimed_at = {own.pane} if own.pane else set(PANES)
        for pane in aimed_at | (set(PANES) - own.scaled_panes):
            own.scales[pane] = scale
        own.scaled_panes |= aimed_at
        self.look_round(pick)

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, side=st.sampled_from(SIDES), shape=st.sampled_from(["clicked", "dragged", "cleared"]))
    def outline(self, pick, side, shape):
        picture = self.picture(pick)
        frame, side = picture.frame, picture.pane or side
        seeds = self.seeds_round(frame, side, shape)
        own = self.decide(picture.set_seeds(seeds)).pictures[picture.number]
        on_whole_screen = own.seeds.get((frame, None), ())
        if picture.pane is None or on_whole_screen in ((), own.seeds.get((frame, side))):
            own.seeds[frame, None] = seeds
        for changed in SIDES if picture.pane is None and not seeds else [side]:
            own.seeds[frame, changed] = seeds

    @precondition(lambda self: self.case.pictures)
    @rule(pick=PICK, pane=st.sampled_from(SIDES), choice=PICK)
    def set_scale_in_one_pane(self, pick, pane, choice):
        self.change_pane(pick, pane)
        self.set_scale(pick, choice)

    def look_round(self, pick):
        """Check the other panes and the other frame, and undo the way back. Chance alone would seldom look there."""
        steps_before = len(self.work.past)
        start = PANES.index(self.picture(pick).pane)
        for pane in (*PANES[start + 1 :], *PANES[: start + 1]):
            self.change_pane(pick, pane)
            self.what_was_meant_holds()
        self.change_frame(pick)
        self.what_was_meant_holds()
        while len(self.work.past) > steps_before:
            self.undo("first")

    @invariant()
    def each_frame_and_side_keeps_its_outline(self):
        for number, own in self.work.meant.pictures.items():
            assert self.case.pictures[number].seeds == own.seeds.get((own.frame, own.pane), ())
