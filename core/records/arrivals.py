"""A picture that a scanner has sent, read far enough to be sure that it opens and to say what it is of."""

from dataclasses import dataclass

import pydicom

from ..errors import EchoslideError
from ..imaging.io import damage, dicom_anatomy, dicom_headers, limits
from ..imaging.io.dicom import scan_of
from ..imaging.io.pictures import jpeg
from ..imaging.modality import is_stained
from ..imaging.scan import Scan, shrunk
from ..review.decisions import now
from ..review.patient import Patient, dicom_date, printable
from ..review.study import ToolName, study_of
from .received import FileFacts, StudyFacts

_THUMBNAIL_PX = 200
_TOOLS: dict[dicom_anatomy.Organ, ToolName] = {"ovary": "pcos", "thyroid": "thyroid"}


@dataclass(frozen=True, eq=False)
class Arrival:
    content: bytes
    study: StudyFacts
    file: FileFacts
    thumbnail: bytes

    @classmethod
    def read(cls, content: bytes, sender: str) -> "Arrival":
        limits.check_bytes(len(content))
        with damage.explained():
            dataset = dicom_headers.read_whole(content)
            scan = scan_of("", dataset)
            tools = _tools(dataset, scan)
        header, at = scan.dicom, now()
        if not (header["StudyInstanceUID"] and header["SOPInstanceUID"]):
            raise EchoslideError("The picture has no study UID or no UID of its own.")
        study = StudyFacts(
            uid=header["StudyInstanceUID"],
            key=study_of(header),
            patient=Patient.from_dicom(header),
            examined=dicom_date(header["StudyDate"]),
            description=printable(header["StudyDescription"]),
            accession=printable(header["AccessionNumber"]),
            sender=sender,
            tools=tools,
            received_at=at,
        )
        numbers = _number(dataset, "SeriesNumber"), _number(dataset, "InstanceNumber")
        file = FileFacts(header["SOPInstanceUID"], *numbers, at, scan.digest, scan.frame_count)
        return cls(content, study, file, jpeg(shrunk(scan.pixels, max(scan.width, scan.height) / _THUMBNAIL_PX)))


def _tools(dataset: pydicom.Dataset, scan: Scan) -> tuple[ToolName, ...]:
    if dataset.get("Modality") in ("GM", "SM") or is_stained(scan.pixels):
        return ("histopathology",)
    return tuple(sorted(_TOOLS[organ] for organ in dicom_anatomy.organs(dataset)))


def _number(dataset: pydicom.Dataset, keyword: str) -> int:
    try:
        return int(dataset.get(keyword) or 1)
    except (TypeError, ValueError):  # it only puts the pictures in order
        return 1
