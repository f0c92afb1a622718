"""What the inbox knows of a study and of a file, without opening either. The field names are stored."""

from dataclasses import dataclass
from datetime import date

from ..review.patient import Patient
from ..review.study import ToolName


@dataclass(frozen=True)
class StudyFacts:
    uid: str
    key: str  # as `study_of` gives it
    patient: Patient
    examined: date | None
    description: str
    accession: str
    sender: str
    tools: tuple[ToolName, ...]  # that its pictures point to
    received_at: str  # of the last picture
    opened_by: str = ""


@dataclass(frozen=True)
class FileFacts:
    uid: str
    series_number: int
    number: int
    received_at: str
    first_frame: str  # its digest
    frames: int

    @property
    def name(self) -> str:
        return f"Series {self.series_number}, image {self.number}"
