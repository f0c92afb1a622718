"""The PDF report as a DICOM object, in the study that the scans came from."""

import highdicom as hd
import pydicom
from pydicom import uid
from pydicom.sr.codedict import codes

from .dicom_study import MANUFACTURER, UTF_8, Filing, header_blamed, packed

_SERIES_NUMBER = 901


def as_dicom_pdf(filing: Filing, pdf: bytes) -> bytes:
    header = filing.patient_and_study()
    with header_blamed():
        document = hd.SOPClass(
            study_instance_uid=header.StudyInstanceUID,
            series_instance_uid=filing.series_uid("pdf"),
            series_number=_SERIES_NUMBER,
            sop_instance_uid=filing.instance_uid("pdf"),
            sop_class_uid=uid.EncapsulatedPDFStorage,
            instance_number=1,
            modality="DOC",
            manufacturer=MANUFACTURER,
            transfer_syntax_uid=uid.ExplicitVRLittleEndian,
            institution_name=filing.institution,
            series_description=filing.report.title,
            specific_character_set=UTF_8,
        )
        document.update(header)
        document.ConversionType = "WSD"  # made on a workstation
        document.AcquisitionDateTime = None
        document.BurnedInAnnotation = "YES"  # without identifiers too, since a picture or the note may hold a name
        document.DocumentTitle = filing.report.title
        document.ConceptNameCodeSequence = [hd.sr.CodedConcept.from_code(codes.LN.DiagnosticImagingReport)]
        document.VerificationFlag = "VERIFIED" if filing.chart.reviewed_by else "UNVERIFIED"
        document.SourceInstanceSequence = [_reference(scan) for scan in filing.evidence()]
        document.MIMETypeOfEncapsulatedDocument = "application/pdf"
        document.EncapsulatedDocument = pdf + bytes(len(pdf) % 2)
        document.EncapsulatedDocumentLength = len(pdf)
        return packed(document)


def _reference(scan: pydicom.Dataset) -> pydicom.Dataset:
    reference = pydicom.Dataset()
    reference.ReferencedSOPClassUID, reference.ReferencedSOPInstanceUID = scan.SOPClassUID, scan.SOPInstanceUID
    return reference
