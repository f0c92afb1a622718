"""The node that scanners send to."""

import contextlib
import logging
import socketserver
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import pydicom
import pynetdicom
from pydicom import uid
from pynetdicom import evt
from pynetdicom.service_class import StorageServiceClass
from pynetdicom.transport import ThreadedAssociationServer

from ..errors import EchoslideError
from ..imaging.io import limits
from ..imaging.io.dicom import TRANSFER_SYNTAXES
from ..records import audit, inbox
from ..records.arrivals import Arrival
from ..records.store import Store
from ..records.users import User
from ..settings import settings
from .addresses import OWN_TITLE, VERIFICATION, Sender, ip_address

_RETIRED = {"1.2.840.10008.5.1.4.1.1.6": "RetiredUltrasound", "1.2.840.10008.5.1.4.1.1.3": "RetiredUltrasoundClip"}
STORAGE_CLASSES = (
    uid.UltrasoundImageStorage,
    uid.UltrasoundMultiFrameImageStorage,
    uid.EnhancedUSVolumeStorage,
    *_RETIRED,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
    uid.VLMicroscopicImageStorage,
    uid.VLSlideCoordinatesMicroscopicImageStorage,
    uid.VLPhotographicImageStorage,
)
_STORED, _OUT_OF_RESOURCES, _CANNOT_UNDERSTAND = 0x0000, 0xA700, 0xC000
_UNKNOWN_CALLER = (1, 1, 3)  # rejected for good, by the service's user, for its calling title
_MOST_AT_ONCE = 8
_PDU_BYTES = 2**20
_IDLE_SECONDS = 300  # some scanners keep an association open between pictures
_SWEEP_SECONDS = 3600
_MOST_NOTED = 100

_log = logging.getLogger(__name__)

for retired, keyword in _RETIRED.items():  # or pynetdicom would accept them, and then abort at the first picture
    pynetdicom.sop_class.register_uid(retired, keyword, StorageServiceClass)


class _Node:
    def __init__(self, store: Store, senders: Sequence[Sender]) -> None:
        self._store, self._senders = store, senders
        self._noted: set[tuple[str, str]] = set()

    def may_connect(self, address: str) -> bool:
        """Nothing that an unlisted computer sends is read."""
        own = ip_address(address)
        if any(sender.address == own for sender in self._senders) if self._senders else own.is_loopback:
            return True
        self._note_refusal(address, "a connection from an address that is not listed")
        return False

    def requested(self, event: evt.Event) -> None:
        request, address = event.assoc.requestor.primitive, event.assoc.requestor.address
        assert request
        title = request.calling_ae_title.strip()
        if self._senders and Sender(title, ip_address(address)) not in self._senders:
            self._note_refusal(f"{title}@{address}", "a sender that is not listed")
            event.assoc.acse.send_reject(*_UNKNOWN_CALLER)
            event.assoc.kill()
            return
        if (called := request.called_ae_title.strip()) != OWN_TITLE:  # which pynetdicom then rejects
            self._note_refusal(f"{title}@{address}", f"a call for {called}, and not for {OWN_TITLE}")
        # The sender's own first choice is taken, so that it neither compresses nor has to unpack what it holds.
        for context in request.presentation_context_definition_list:
            if readable := [syntax for syntax in context.transfer_syntax if syntax in TRANSFER_SYNTAXES]:
                context.transfer_syntax = [readable[0]]

    def arriving(self, event: evt.Event) -> None:
        """A picture is held in memory, since a temporary file would not be encrypted."""
        message = event.assoc.dimse.message
        if message and message.data_set and message.data_set.tell() > limits.FILE_BYTES:
            message.data_set.truncate(message.data_set.seek(0))
            self._note_refusal(_caller(event), f"a picture over the limit of {limits.FILE_BYTES // 2**20} MB")
            event.assoc.abort()

    def stored(self, event: evt.Event) -> pydicom.Dataset:
        status, answer = _CANNOT_UNDERSTAND, pydicom.Dataset()
        try:
            arrival = Arrival.read(event.encoded_dataset(), _caller(event))
            status = _OUT_OF_RESOURCES
            inbox.keep(self._store, arrival)
            status = _STORED
        except EchoslideError as error:
            cause = str(error).removeprefix("The records could not be read or saved: ")
            answer.ErrorComment = cause.encode("ascii", "ignore").decode().replace("\\", " ")[:64]
            self._note_refusal(_caller(event), f"a picture: {cause}")
        answer.Status = status
        return answer

    def _note_refusal(self, who: str, what: str) -> None:
        """Each is in the trail once, since a scanner tries again and again."""
        if (who, what) in self._noted or len(self._noted) >= _MOST_NOTED:
            return
        self._noted.add((who, what))
        _log.warning("Refused from %s: %s", who, what)
        with contextlib.suppress(EchoslideError):  # the disk may be full
            audit.note(self._store, User(who), "was refused", what=what)

    def sweep(self, stopped: threading.Event) -> None:
        while True:
            self._noted.clear()
            with contextlib.suppress(EchoslideError):
                inbox.remove_expired(self._store)
            if stopped.wait(_SWEEP_SECONDS):
                return


def _caller(event: evt.Event) -> str:
    return f"{event.assoc.requestor.ae_title.strip()}@{event.assoc.requestor.address}"


@contextlib.contextmanager
def listening(host: str, port: int, senders: Sequence[Sender] = ()) -> Iterator[int]:
    """Takes C-ECHO and C-STORE on other threads, and gives its port. With `senders`, it answers only those."""
    _require_safe(host, senders)
    node, entity = _Node(Store.at(), senders), pynetdicom.AE(OWN_TITLE)
    entity.require_called_aet = True
    entity.maximum_associations, entity.maximum_pdu_size = _MOST_AT_ONCE, _PDU_BYTES
    entity.network_timeout = _IDLE_SECONDS
    entity.add_supported_context(VERIFICATION)
    for storage in STORAGE_CLASSES:
        entity.add_supported_context(storage, list(TRANSFER_SYNTAXES))

    class Server(ThreadedAssociationServer):
        def verify_request(self, request: Any, client_address: Any) -> bool:
            return node.may_connect(client_address[0])

    handlers: list[Any] = [
        (evt.EVT_REQUESTED, node.requested),
        (evt.EVT_PDU_RECV, node.arriving),
        (evt.EVT_C_STORE, node.stored),
    ]
    try:
        server = entity.make_server((host, port), evt_handlers=handlers, server_class=Server)
    except OSError as error:
        raise EchoslideError(f"DICOM cannot be received on {host}, port {port}: {error.strerror}.") from error
    stopped = threading.Event()
    threading.Thread(target=node.sweep, args=[stopped], daemon=True).start()
    threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
    try:
        yield server.server_address[1]
    finally:
        stopped.set()
        socketserver.BaseServer.shutdown(server)
        server.server_close()
        entity.shutdown()


def _require_safe(host: str, senders: Sequence[Sender]) -> None:
    if settings().demo:
        raise EchoslideError("A demo does not receive DICOM.")
    try:
        own_computer = host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        raise EchoslideError(f"'{host[:80]}' is not an IP address of this computer.") from None
    if not (own_computer or senders):
        raise EchoslideError(f"To receive on {host}, list each scanner with --sender TITLE@ADDRESS.")
