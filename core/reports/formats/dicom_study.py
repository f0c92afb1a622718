"""What makes a report part of the scans' own study: their patient, their study, and UIDs of its own."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pydicom
from pydicom import uid
from pydicom.valuerep import DA, TM

from ...errors import EchoslideError
from ...imaging.io.dicom import IDENTIFIERS
from ..report import Chart, Report, View
from . import tables

warnings.filterwarnings("ignore", module="highdicom")  # as in reading: they would quote patients' details

MANUFACTURER = "Echoslide"
UTF_8 = "ISO_IR 192"
_MAY_BE_ABSENT = ("IssuerOfPatientID", "StudyDescription")
_FORMS = {"PatientBirthDate": DA, "StudyDate": DA, "StudyTime": TM}


@dataclass(frozen=True, eq=False)
class Filing:
    """A report, bound for one of its studies."""

    report: Report
    views: list[View]  # of that study
    chart: Chart
    named: bool

    def __post_init__(self) -> None:
        if replace(self.report, views=self.views).other_patients(self.chart.patient):
            raise EchoslideError(
                "A DICOM report is filed under the patient in the scan's header, and that is not this case's patient."
            )

    def patient_and_study(self) -> pydicom.Dataset:
        """As the scanner wrote them, since an archive matches on those. What the standard forbids is emptied."""
        scanned, header = self.views[0].scan.dicom, pydicom.Dataset()
        for keyword in IDENTIFIERS:
            text = _lawful(keyword, scanned.get(keyword, "")) if self.named else ""
            if text or keyword not in _MAY_BE_ABSENT:
                setattr(header, keyword, text)
        header.StudyInstanceUID = scanned["StudyInstanceUID"]
        if not self.named:
            header.PatientIdentityRemoved = "YES"
            header.DeidentificationMethod = "Names, dates and numbers left out; UIDs and the note kept"
        return header

    def evidence(self) -> list[pydicom.Dataset]:
        """One header for each file that the report draws on."""
        found = {}
        for view in self.views:
            found[view.scan.dicom["SOPInstanceUID"]] = header = self.patient_and_study()
            for keyword in ("SeriesInstanceUID", "SOPInstanceUID", "SOPClassUID"):
                setattr(header, keyword, view.scan.dicom[keyword])
        return list(found.values())

    def series_uid(self, kind: str) -> uid.UID:
        study = self.views[0].scan.dicom["StudyInstanceUID"]
        return uid.generate_uid(entropy_srcs=[MANUFACTURER, study, kind, self.report.tool, str(self.named)])

    def instance_uid(self, kind: str) -> uid.UID:
        """The same for the same report, so that sending it again leaves one copy in the archive."""
        said = tables.as_json(self.report, replace(self.chart, corrections=()), self.named).decode()
        return uid.generate_uid(entropy_srcs=[self.series_uid(kind), said, self.report.sources, self.chart.clinic])

    @property
    def institution(self) -> str | None:
        return short_text(self.chart.clinic.strip().partition("\n")[0]) if self.named and self.chart.clinic else None


def _lawful(keyword: str, text: str) -> str:
    if keyword == "PatientSex":
        return text if text in ("M", "F", "O") else ""
    if keyword in _FORMS:
        text = text.replace(":", "") if _FORMS[keyword] is TM else text.replace(".", "").replace("-", "")
        try:
            _FORMS[keyword](text)
        except ValueError:
            return ""
    return text


def short_text(text: str, most_bytes: int = 64) -> str:
    """For a long string or a name, in which a backslash would start a second value."""
    return " ".join(text.replace("\\", " ").split()).encode()[:most_bytes].decode(errors="ignore")


def packed(dataset: pydicom.Dataset) -> bytes:
    file = io.BytesIO()
    dataset.save_as(file)
    return file.getvalue()


@contextlib.contextmanager
def header_blamed() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise EchoslideError("The scan's DICOM header breaks the standard, so no report can join it.") from error
