"""One patient's examination. Its findings are a pure function of the proposals and the decisions."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar

from ..errors import EchoslideError
from ..imaging.geometry.shapes import Finding
from ..imaging.scan import Scan
from .body_parts import BodyPart
from .decisions import Decision, LogLine, Replay, log_line, now, replay
from .edits import (
    AddPicture,
    ChooseFrame,
    Edit,
    PictureEdit,
    Redo,
    RemovePicture,
    SetExamDate,
    SetNote,
    SetPatient,
    Sign,
    Undo,
)
from .follow_up import CompareWith, Earlier, Pair, PairNodule, mark_of, pairs
from .measurements import Measurement
from .patient import Patient, dicom_date
from .pictures import CasePicture, Original

ToolName = Literal["pcos", "histopathology", "thyroid"]
Question = tuple[str, Callable[[], object]]  # its name, and the call that runs the model

_Edit = TypeVar("_Edit", bound=Edit)


class OtherPatient(EchoslideError):
    """A scan may be from someone else than the case that it would join."""


@dataclass(frozen=True, eq=False)
class Study:
    """What the product calls a case. It is frozen: each method that changes it gives a new one.

    A tool's own case says what the models are asked, and what follows from their answers and the edits.
    """

    tool: ClassVar[ToolName]

    originals: Mapping[int, Original] = field(default_factory=dict)  # by picture number, removed ones too
    proposals: Mapping[str, Any] = field(default_factory=dict)  # by question
    decisions: tuple[Decision, ...] = ()

    def questions(self, picture: CasePicture) -> Iterator[Question]:
        """What the models must have answered before this picture's findings can be worked out."""
        raise NotImplementedError

    def findings_in(self, picture: CasePicture) -> list[Finding]:
        raise NotImplementedError

    def measurements(self) -> list[Measurement]:
        """Every value that the conclusion rests on, and the conclusion."""
        raise NotImplementedError

    def scan_of(self, picture: CasePicture) -> Scan:
        """With the scale of what is outlined on it, which may be that of one region alone."""
        return picture.scan

    def unfinished(self) -> str | None:
        """What must be done before it can be signed."""
        return None if self.pictures else "Add a picture first."

    @cached_property
    def _replay(self) -> Replay:
        return replay(self.decisions)

    @property
    def standing(self) -> tuple[Decision, ...]:
        """The decisions that have not been undone."""
        return self._replay.standing

    def each(self, kind: type[_Edit]) -> list[_Edit]:
        return [edit for decision in self.standing for edit in decision.edits if isinstance(edit, kind)]

    def latest(self, kind: type[_Edit]) -> _Edit | None:
        found = self.each(kind)
        return found[-1] if found else None

    @cached_property
    def pictures(self) -> dict[int, CasePicture]:
        """By number, in the order in which they were added."""
        edits: dict[int, list[PictureEdit]] = {}
        for edit in self.each(PictureEdit):
            edits.setdefault(edit.picture, []).append(edit)
        removed = {edit.picture for edit in self.each(RemovePicture)}
        return {n: CasePicture(n, self.originals[n], tuple(own)) for n, own in edits.items() if n not in removed}

    def _headers(self) -> Iterator[Mapping[str, str]]:
        """Of every scan that was added. One that has been removed still says whose case this is."""
        return (self.originals[edit.picture].scan.dicom for edit in self.each(AddPicture))

    @cached_property
    def patient(self) -> Patient:
        """As last typed. A scan that joins after that fills in what is unknown, unless it is of someone else."""
        patient = Patient()
        for edit in self.each(Edit):
            if isinstance(edit, SetPatient):
                patient = edit.patient
            elif isinstance(edit, AddPicture):
                header = Patient.from_dicom(self.originals[edit.picture].scan.dicom)
                if header.named and not header.contradicts(patient):
                    birth_date = patient.birth_date or header.birth_date
                    patient = Patient(patient.name or header.name, patient.id or header.id, birth_date)
        return patient

    @cached_property
    def exam_date(self) -> date | None:
        if typed := self.latest(SetExamDate):
            return typed.day
        days = (dicom_date(header.get("StudyDate", "")) for header in self._headers())
        return next((day for day in days if day), None)

    @cached_property
    def studies(self) -> tuple[str, ...]:
        """Those of its pictures, each as `study_of` gives it."""
        found = (study_of(picture.original.scan.dicom) for picture in self.pictures.values())
        return tuple(dict.fromkeys(study for study in found if study))

    @property
    def note(self) -> str:
        written = self.latest(SetNote)
        return written.text if written else ""

    @cached_property
    def comparison(self) -> CompareWith | None:
        """The last choice of an earlier examination that was made for this very patient."""
        own = mark_of(self.patient)
        return next((edit for edit in reversed(self.each(CompareWith)) if edit.whose == own), None)

    @property
    def earlier(self) -> Earlier | None:
        """What it is compared with, for as long as the dates allow."""
        earlier = self.comparison.earlier if self.comparison else None
        if earlier and earlier.examined and self.exam_date and earlier.examined >= self.exam_date:
            return None
        return earlier

    def paired(self, parts: Sequence[BodyPart]) -> list[Pair]:
        """Its own body parts, with those of the earlier examination."""
        return pairs(parts, self.earlier, self.each(PairNodule)) if self.earlier else []

    def log(self) -> list[LogLine]:
        return [log_line(entry, subject) for entry, subject in self._replay.log]

    def decided(self, *edits: Edit, by: str = "", opening: bool = False) -> Self:
        """With one more decision. Models are run only for what has never been asked of them."""
        if not edits:
            return self
        originals = dict(self.originals)
        added = {edit.picture for edit in edits if isinstance(edit, AddPicture)}
        for edit in edits:
            if isinstance(edit, PictureEdit) and edit.picture not in self.pictures.keys() | added:
                raise EchoslideError(f"Picture {edit.picture} is no longer in this case.")
            if isinstance(edit, ChooseFrame):
                originals[edit.picture] = originals[edit.picture].with_frame(edit.frame)
        decision = Decision(edits, by, now(), opening)
        return replace(self, originals=originals, decisions=(*self.decisions, decision))._answered()

    def _answered(self) -> Self:
        asked = dict(question for picture in self.pictures.values() for question in self.questions(picture))
        return self.knowing({name: run() for name, run in asked.items() if name not in self.proposals})

    def knowing(self, proposals: Mapping[str, Any]) -> Self:
        """With answers that were worked out elsewhere. Those that it has already are kept."""
        return replace(self, proposals={**proposals, **self.proposals}) if proposals else self

    @property
    def next_number(self) -> int:
        """Of the next picture to be added."""
        return max(self.originals, default=0) + 1

    def _with_original(self, original: Original, *edits: Edit, by: str, opening: bool) -> Self:
        """It opens on the first of `original.stills`."""
        frame = next(iter(original.stills))
        number = self.next_number
        case = replace(self, originals={**self.originals, number: original})
        return case.decided(AddPicture(number, frame), *edits, by=by, opening=opening)

    def require_same_patient(self, scan: Scan) -> None:
        """Before a scan joins the case."""
        arriving = Patient.from_dicom(scan.dicom)
        for patient in (self.patient, *map(Patient.from_dicom, self._headers())):
            if someone_else(arriving, patient):
                raise OtherPatient(f"{scan.name} is of {arriving.label}, and this case is of {patient.label}.")

    @property
    def worked_on(self) -> bool:
        """Whether a person has decided anything, even if they then undid it."""
        return any(not decision.opening for decision in self.decisions)

    @property
    def can_undo(self) -> bool:
        return any(not decision.opening for decision in self.standing)

    def can_redo(self, by: str = "") -> bool:
        """A signature that was taken back can be put back only by its signer."""
        if not self._replay.undone:
            return False
        decision = self._replay.undone[-1]
        return decision.by == by or not isinstance(decision.edits[0], Sign)

    def undone(self, by: str = "") -> Self:
        return self.decided(Undo(), by=by) if self.can_undo else self

    def redone(self, by: str = "") -> Self:
        return self.decided(Redo(), by=by) if self.can_redo(by) else self

    @cached_property
    def digest(self) -> str:
        """Of what a signature vouches for: the patient, the date, the note, the findings and their change."""
        measured = [(m.subject, m.code, _rounded(m.value), m.unit) for m in self.measurements()]
        drawn = [
            (picture.still.digest, [(f.kind, f.decided_by, f.outline.tolist()) for f in self.findings_in(picture)])
            for picture in self.pictures.values()
        ]
        content: list[object] = [vars(self.patient), self.exam_date, self.note, measured, drawn]
        if self.earlier:
            content += [asdict(self.earlier), [vars(edit) for edit in self.each(PairNodule)]]
        return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()

    @cached_property
    def signature(self) -> Decision | None:
        """The decision to sign, while the case is as it was signed."""
        for decision in reversed(self.standing):
            if isinstance(edit := decision.edits[0], Sign) and edit.digest == self.digest:
                return decision
        return None

    @property
    def signer(self) -> str | None:
        """As a report names them."""
        if self.signature is None:
            return None
        (edit,) = self.signature.edits
        assert isinstance(edit, Sign)
        return edit.name or self.signature.by

    def signed(self, by: str, name: str = "") -> Self:
        """`by` is an account. `name` goes on the report in its place."""
        if to_do := self.unfinished():
            raise EchoslideError(f"This case cannot be signed yet. {to_do}")
        if self.signature and self.signature.by == by:
            return self
        return self.decided(Sign(self.digest, name), by=by)


def someone_else(first: Patient, second: Patient) -> bool:
    """Two ids decide, unless both the names and the birth dates differ. Without ids, any detail that differs does."""
    if not (first.id and second.id):
        return first.contradicts(second)
    return not first.is_same(second) or (first.told_apart_from(second) and not first.shares_a_name_with(second))


def study_of(header: Mapping[str, str]) -> str:
    """Names a DICOM study with its patient, since a scanner may give two patients one UID. Empty if there is none."""
    patient, uid = Patient.from_dicom(header), header.get("StudyInstanceUID")
    return f"{uid} {patient.identity} {patient.birth_date} {header.get('IssuerOfPatientID', '')}" if uid else ""


def _rounded(value: bool | int | float | str) -> bool | str:
    """Another processor may differ in a float's last digits, and that must not take a signature off."""
    return value if isinstance(value, bool | str) else f"{value:.6g}"
