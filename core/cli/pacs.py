"""The commands that talk to scanners and archives."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ..errors import EchoslideError
from ..pacs.addresses import OWN_TITLE, Destination, Sender
from .answers import Answer, answer_each, print_rows
from .options import AsJson
from .records import opened

LOOPBACK = "127.0.0.1"
ReceiveHost = Annotated[
    str, typer.Option(help="The address to receive DICOM on. Beyond loopback, this needs --sender.")
]
Senders = Annotated[
    list[str] | None, typer.Option("--sender", metavar="TITLE@ADDRESS", help="A scanner that may send. Repeat it.")
]


@contextlib.contextmanager
def receiving(host: str, port: int, senders: list[str] | None) -> Iterator[None]:
    from ..pacs.receive import listening

    with listening(host, port, [Sender.parse(text) for text in senders or ()]):
        print(f"Receiving DICOM as {OWN_TITLE} on {host}, port {port}.", file=sys.stderr, flush=True)
        yield


def receive(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 11112, host: ReceiveHost = LOOPBACK, senders: Senders = None
) -> None:
    """Take pictures from scanners into the inbox, until stopped."""
    with receiving(host, port, senders), contextlib.suppress(KeyboardInterrupt):
        while not threading.Event().wait(1):  # on Windows, only a wait with an end lets Ctrl+C through
            pass


def inbox(as_json: AsJson = False) -> None:
    """List the studies that scanners have sent, newest first."""
    from ..records.inbox import studies

    rows = [
        {
            "study_uid": study.facts.uid,
            "patient_id": study.facts.patient.id or None,
            "person": study.facts.patient.label,
            "examined": study.facts.examined and str(study.facts.examined),
            "description": study.facts.description,
            "images": study.images,
            "tool": study.tool,
            "sender": study.facts.sender,
            "received_at": study.facts.received_at,
            "opened_by": study.facts.opened_by or None,
            "days_left": study.days_left,
        }
        for study in studies(opened()[0])
    ]
    print_rows(rows, as_json, ("person", "examined", "description", "images", "received_at", "opened_by"))


@dataclass(frozen=True)
class _File:
    name: str


def send(
    files: Annotated[list[str], typer.Argument(help="DICOM files, or folders of them.", show_default=False)],
    to: Annotated[
        str | None, typer.Option(metavar="TITLE@HOST:PORT", show_default="the clinic's one destination")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store DICOM files in an archive, such as the exports `sr` and `dicom-pdf`."""
    from ..imaging.io.dicom_headers import read_object
    from ..pacs.send import Unreachable, store
    from ..records import audit, clinic
    from ..review.patient import Patient

    records, user = opened()
    if to is None and len(listed := clinic.read(records).destinations) != 1:
        raise EchoslideError(f"Say where to, with --to {' or '.join(listed) or 'TITLE@HOST:PORT'}.")
    destination = Destination.parse(listed[0] if to is None else to)
    unreachable: list[Unreachable] = []

    def job(file: _File) -> Answer:
        dataset = read_object(Path(file.name))
        if unreachable:
            raise unreachable[0]
        header = {key: str(dataset.get(key) or "") for key in ("PatientName", "PatientID", "PatientBirthDate")}
        action = "could not send a file"
        try:
            warning, action = store(destination, dataset), "sent a file"
        except Unreachable as error:
            unreachable.append(error)
            raise
        finally:
            audit.note_about(records, user, action, Patient.from_dicom(header), f"to {destination}")
        return {"sent_to": str(destination), "instance_uid": dataset.SOPInstanceUID, "warning": warning or None}

    answer_each(_files(files), job, as_json, {"Stored by": lambda a: a["sent_to"], "Warning": lambda a: a["warning"]})


def _files(given: list[str]) -> Iterator[_File]:
    """Of a folder, its DICOM files. One that has none fails under its own name."""
    from ..imaging.io.sources import dicom_files_in

    for name in given:
        yield from [_File(str(path)) for path in dicom_files_in(name)] or [_File(name)]
