"""A DICOM Structured Report (TID 1500), in the study that the scans came from."""

from datetime import datetime

import highdicom as hd
import numpy as np
import pydicom
from pydicom import uid
from pydicom.sr.codedict import codes

from ...imaging.geometry.shapes import Finding
from ...review.body_parts import QUANTITIES, Amount, BodyPart, Organ
from ..report import NOTICE, View
from ..wording import Wording
from . import dicom_codes
from .dicom_codes import UNITS, own
from .dicom_study import MANUFACTURER, UTF_8, Filing, header_blamed, packed, short_text
from .text import change_lines

_DEVICE = "2.25.214308917364402857712308443119570432291"
_SERIES_NUMBER = 900
# A thyroid picture may show more than the lobe that it is named for, so a nodule's side is only in its own group.
_SIDED_BY_PICTURE: dict[str, Organ] = {"follicle": "follicle", "ovary": "ovary", "mass": "ovary", "lobe": "lobe"}


class _Document(hd.sr.ComprehensiveSR):
    def copy_patient_and_study_information(self, dataset: pydicom.Dataset) -> None:
        """`as_sr` does this, since highdicom fails on the retired classes that older scanners write."""


def as_sr(filing: Filing) -> bytes:
    report, chart = filing.report, filing.chart
    groups = [_texts(filing), *(_part_group(part) for part in report.parts if part.amounts)]
    regions = [_region(view, n, finding) for view in filing.views for n, finding in enumerate(view.findings, 1)]
    device = hd.sr.ObserverContext(codes.DCM.Device, hd.sr.DeviceObserverIdentifyingAttributes(_DEVICE, MANUFACTURER))
    content = hd.sr.MeasurementReport(
        hd.sr.ObservationContext(observer_device_context=device), codes.SCT.ImagingProcedure, [*groups, *regions]
    )
    signed = bool(chart.reviewed_by)
    with header_blamed():
        document = _Document(
            filing.evidence(),
            content,
            series_instance_uid=filing.series_uid("sr"),
            series_number=_SERIES_NUMBER,
            sop_instance_uid=filing.instance_uid("sr"),
            instance_number=1,
            manufacturer=MANUFACTURER,
            institution_name=filing.institution,
            series_description=report.title,
            specific_character_set=UTF_8,
            coding_schemes=[hd.coding_schemes.CodingSchemeIdentificationItem(dicom_codes.SCHEME, MANUFACTURER)],
            is_complete=True,
            is_final=signed,
            is_verified=signed,
            verifying_observer_name=_person_name(chart.reviewed_by or ""),
            verifying_organization=filing.institution or "Not stated",
        )
        document.update(filing.patient_and_study())
        if signed and chart.reviewed_at:
            signed_at = f"{datetime.fromisoformat(chart.reviewed_at):%Y%m%d%H%M%S%z}"
            document.VerifyingObserverSequence[0].VerificationDateTime = signed_at
        return packed(document)


def _person_name(name: str) -> str:
    """All of it goes in the first part, since which word is the family name is not known."""
    return short_text(name.replace("^", " ").replace("=", " "), 63) + "^"


def _texts(filing: Filing) -> hd.sr.MeasurementsAndQualitativeEvaluations:
    report, said = filing.report, Wording.of(filing.report, filing.chart, filing.named)
    texts = [
        (codes.DCM.Impression, [f"{said.impression}.", *said.reasons]),
        (codes.DCM.Finding, [f"{label}: {text}" for label, text in said.rows.items()]),
        (own("Change"), [f"{said.change_title}:", *change_lines(said)] if said.change_title else []),
        (codes.DCM.Comment, said.note),
        (own("Models"), [f"{name} {version}" for name, version in report.summary.versions.items()]),
        (own("Limits"), [NOTICE, *report.limits]),
    ]
    group = hd.sr.MeasurementsAndQualitativeEvaluations(hd.sr.TrackingIdentifier(hd.UID(), report.title))
    group[0].ContentSequence.extend(
        hd.sr.TextContentItem(name, "\r\n".join(lines), "CONTAINS") for name, lines in texts if lines
    )
    return group


def _part_group(part: BodyPart) -> hd.sr.MeasurementsAndQualitativeEvaluations:
    measurements = []
    for name, amount in part.amounts.items():
        code = dicom_codes.quantity(name, amount, part.side, QUANTITIES[name].label)
        measurements.append(hd.sr.Measurement(code, float(f"{amount.value:.4g}"), UNITS[QUANTITIES[name].unit]))
    return hd.sr.MeasurementsAndQualitativeEvaluations(
        hd.sr.TrackingIdentifier(hd.UID(), part.title),
        finding_type=dicom_codes.FINDINGS.get(part.organ),
        finding_sites=[dicom_codes.site(part.organ, part.side)],
        measurements=measurements,
    )


def _region(view: View, number: int, finding: Finding) -> hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations:
    measurements = []
    for name_and_unit, value in finding.values.items():
        name, _, unit = name_and_unit.rpartition("_")
        if unit in ("mm", "mm2") and "in_sweep" not in finding.values:  # whose widest section has a group of its own
            measurements.append(
                hd.sr.Measurement(dicom_codes.quantity(name, Amount(value)), round(value, 2), UNITS[unit])
            )
    organ = _SIDED_BY_PICTURE.get(finding.kind)
    return hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations(
        hd.sr.TrackingIdentifier(hd.UID(), f"{view.title}, {finding.kind} {number}"),
        referenced_region=_outline(view, finding),
        finding_type=dicom_codes.FINDINGS.get(finding.kind) or own(finding.kind),
        finding_sites=[dicom_codes.site(organ, view.side)] if organ else None,
        measurements=measurements,
    )


def _outline(view: View, finding: Finding) -> hd.sr.ImageRegion:
    """highdicom knows no retired or private class, so it is given a usual one, and the scan's own is put in after."""
    header, frames = view.scan.dicom, [view.frame + 1] if view.scan.frame_count > 1 else None
    usual = uid.UltrasoundMultiFrameImageStorage if frames else uid.UltrasoundImageStorage
    closed = (np.concatenate([finding.outline, finding.outline[:1]]) + 0.5).clip(0, (view.scan.width, view.scan.height))
    region = hd.sr.ImageRegion("POLYLINE", closed, hd.sr.SourceImageForRegion(usual, header["SOPInstanceUID"], frames))
    region.ContentSequence[0].ReferencedSOPSequence[0].ReferencedSOPClassUID = header["SOPClassUID"]
    return region
