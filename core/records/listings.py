"""What lists show of a stored case, so that they need not open it."""

from dataclasses import dataclass
from datetime import date

from ..reports.report import Summary
from ..reports.tools import report_of
from ..review.decisions import now
from ..review.patient import Patient
from ..review.study import Study, ToolName
from . import codec, upgrades
from .documents import VERSION, Document


@dataclass(frozen=True)
class Target:
    """What an action on a saved case names: the case, and the revision that was its latest on screen."""

    id: str
    revision: int


@dataclass(frozen=True)
class Listing:
    id: str
    revision: int  # from 1; of a draft, how often it has been written
    tool: ToolName
    patient: Patient
    note: str
    files: tuple[str, ...]
    summary: Summary  # as concluded when it was saved
    signed_by: str | None
    created_by: str
    saved_by: str
    saved_at: str
    examined: date | None
    studies: tuple[str, ...]  # its pictures' DICOM studies

    @classmethod
    def of(cls, case: Study, case_id: str, revision: int, created_by: str, saved_by: str) -> "Listing":
        return cls(
            id=case_id,
            revision=revision,
            tool=case.tool,
            patient=case.patient,
            note=case.note,
            files=tuple(picture.original.scan.name for picture in case.pictures.values()),
            summary=report_of(case).summary,
            signed_by=case.signer,
            created_by=created_by,
            saved_by=saved_by,
            saved_at=now(),
            examined=case.exam_date,
            studies=case.studies,
        )

    @classmethod
    def from_document(cls, stored: Document) -> "Listing":
        fields = dict(upgrades.listing(stored))
        if fields.pop("version") != VERSION:
            raise codec.Unreadable("a newer version of Echoslide wrote it")
        return codec.decode(fields, cls)

    def to_document(self) -> Document:
        return {"version": VERSION, **codec.encode(self)}
