"""A DICOM Structured Report (TID 1500), in the study that the scans came from."""

import io
import warnings

import highdicom as hd
import numpy as np
import pydicom
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from ...errors import EchoslideError
from ...imaging.geometry.shapes import Finding
from ...imaging.io.dicom import IDENTIFIERS
from ...review.patient import Patient
from ...review.study import someone_else
from ..report import NOTICE, Chart, Report, View

warnings.filterwarnings("ignore", module="highdicom")  # as in reading: they would quote patients' details

_DEVICE = "2.25.214308917364402857712308443119570432291"
_UNITS = {"mm": codes.UCUM.Millimeter, "mm2": codes.UCUM.SquareMillimeter}
_QUANTITIES = {
    "diameter": codes.SCT.Diameter,
    "length": codes.SCT.Length,
    "width": codes.SCT.Width,
    "depth": codes.SCT.Depth,
    "area": codes.SCT.Area,
}


def _own(meaning: str) -> Code:
    return Code(meaning.upper().replace(" ", "_")[:16], "99ECHOSLIDE", meaning)


def as_sr(report: Report, views: list[View], chart: Chart, named: bool) -> bytes:
    if any(someone_else(Patient.from_dicom(view.scan.dicom), chart.patient) for view in views):
        raise EchoslideError(
            "A DICOM report is filed under the patient in the scan's header, and that is not this case's patient."
        )
    summary = report.summary
    texts = {
        "Conclusion": " ".join([f"{summary.headline}.", *summary.reasons]),
        "Measurements": ". ".join(f"{name}: {text}" for name, text in summary.measurements.items()),
        "Review": f"Signed by {chart.reviewed_by}" if chart.reviewed_by else "Not signed",
        "Models": ", ".join(f"{name} {version}" for name, version in summary.versions.items()) or "none",
        "Limits": " ".join([NOTICE, *report.limits]),
    }
    whole = hd.sr.MeasurementsAndQualitativeEvaluations(hd.sr.TrackingIdentifier(hd.UID(), report.title))
    whole[0].ContentSequence.extend(hd.sr.TextContentItem(_own(k), text, "CONTAINS") for k, text in texts.items())
    groups = [_group(view, n, finding) for view in views for n, finding in enumerate(view.findings, 1)]
    device = hd.sr.ObserverContext(codes.DCM.Device, hd.sr.DeviceObserverIdentifyingAttributes(_DEVICE, "Echoslide"))
    content = hd.sr.MeasurementReport(
        hd.sr.ObservationContext(observer_device_context=device), codes.SCT.ImagingProcedure, [whole, *groups]
    )
    packed = io.BytesIO()
    try:
        evidence = list({view.scan.dicom["SOPInstanceUID"]: _evidence(view, named) for view in views}.values())
        hd.sr.ComprehensiveSR(
            evidence, content, hd.UID(), 900, hd.UID(), 1, "Echoslide", specific_character_set="ISO_IR 192",
            series_description=report.title, is_complete=True,
        ).save_as(packed)  # fmt: skip
    except ValueError as error:
        raise EchoslideError("The scan's DICOM header breaks the standard, so no report can join it.") from error
    return packed.getvalue()


def _evidence(view: View, named: bool) -> pydicom.Dataset:
    header = pydicom.Dataset()
    for keyword, text in view.scan.dicom.items():
        setattr(header, keyword, "" if keyword in IDENTIFIERS and not named else text)
    return header


def _group(view: View, number: int, finding: Finding) -> hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations:
    header = view.scan.dicom
    frames = [view.frame + 1] if header["NumberOfFrames"] else None
    source = hd.sr.SourceImageForRegion(header["SOPClassUID"], header["SOPInstanceUID"], frames)
    closed = (np.concatenate([finding.outline, finding.outline[:1]]) + 0.5).clip(0, (view.scan.width, view.scan.height))
    measurements = []
    for name_and_unit, value in finding.values.items():
        name, _, unit = name_and_unit.rpartition("_")
        if unit in _UNITS:
            quantity = _QUANTITIES.get(name) or _own(name.capitalize())
            measurements.append(hd.sr.Measurement(quantity, round(value, 2), _UNITS[unit]))
    return hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations(
        hd.sr.TrackingIdentifier(hd.UID(), f"{view.title}, {finding.kind} {number}"),
        referenced_region=hd.sr.ImageRegion("POLYLINE", closed, source),
        finding_type=_own(finding.kind.replace("_", " ").capitalize()),
        measurements=measurements,
    )
