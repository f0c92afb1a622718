"""C-STORE and C-ECHO to an archive. Nothing counts as sent until it has answered that it stored it."""

import contextlib
from collections.abc import Iterator, Sequence

import pydicom
import pynetdicom
from pydicom import uid
from pynetdicom.association import Association
from pynetdicom.presentation import PresentationContext, build_context
from pynetdicom.status import STORAGE_SERVICE_CLASS_STATUS, code_to_category

from ..errors import EchoslideError
from ..reports.formats.dicom_study import MANUFACTURER
from ..review.patient import printable
from .addresses import OWN_TITLE, VERIFICATION, Destination

_CONNECT_SECONDS, _ANSWER_SECONDS = 10, 60
_EITHER_VR: list[str | uid.UID] = [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian]


class Unreachable(EchoslideError):
    """No other file would fare better."""


def echo(destination: Destination) -> None:
    with _associated(destination, [build_context(VERIFICATION)], "C-ECHO") as association:
        _outcome(destination, association.send_c_echo())


def store(destination: Destination, dataset: pydicom.Dataset) -> str:
    """Gives the archive's warning, if it stored the file with one."""
    if not (dataset.get("SOPClassUID") and dataset.get("SOPInstanceUID")):
        raise EchoslideError("This is not a DICOM object that an archive could store.")
    if dataset.get("Manufacturer") == MANUFACTURER and not (dataset.get("PatientID") or dataset.get("PatientName")):
        raise EchoslideError(
            "This report names no patient, so the archive would misfile it. It needs a scan whose header names one, "
            "and an export with --identifiers."
        )
    syntax = dataset.file_meta.TransferSyntaxUID
    context = build_context(dataset.SOPClassUID, _EITHER_VR if syntax in _EITHER_VR else syntax)
    with _associated(destination, [context], f"{dataset.SOPClassUID.name} as {syntax.name}") as association:
        try:
            answer = association.send_c_store(dataset)
        except (ValueError, RuntimeError) as error:
            raise EchoslideError(f"It could not be sent to {destination}: {error}.") from error
    return _outcome(destination, answer)


@contextlib.contextmanager
def _associated(destination: Destination, contexts: Sequence[PresentationContext], what: str) -> Iterator[Association]:
    entity = pynetdicom.AE(OWN_TITLE)
    entity.connection_timeout = entity.acse_timeout = _CONNECT_SECONDS
    entity.dimse_timeout = entity.network_timeout = _ANSWER_SECONDS
    try:
        association = entity.associate(destination.host, destination.port, list(contexts), destination.title)
    except (OSError, ValueError) as error:
        raise Unreachable(f"{destination} cannot be reached: its host name was not found.") from error
    if association.is_rejected and (refusal := association.acceptor.primitive):
        reason = refusal.reason_str.lower()
        raise Unreachable(
            f"{destination} refused the call ({reason}). Check its title, and that it allows {OWN_TITLE}."
        )
    if association.rejected_contexts:
        raise EchoslideError(f"{destination} does not take {what}.")
    if not association.is_established:
        raise Unreachable(f"{destination} does not answer. Check that it is running, and its address and port.")
    try:
        yield association
    finally:
        association.release()


def _outcome(destination: Destination, answer: pydicom.Dataset) -> str:
    if "Status" not in answer:
        raise EchoslideError(f"{destination} broke off, or did not answer in time. It may not have stored this.")
    if (category := code_to_category(answer.Status)) == "Success":
        return ""
    meaning = STORAGE_SERVICE_CLASS_STATUS.get(answer.Status, ("", ""))[1]
    said = "; ".join(
        filter(None, (f"{answer.Status:04X}", meaning.lower(), printable(answer.get("ErrorComment") or "")))
    )
    if category != "Warning":
        raise EchoslideError(f"{destination} refused it ({said}).")
    return f"It was stored with a warning ({said})."
