import socket
import subprocess
from collections import namedtuple

import numpy as np
import pynetdicom
import pytest
from pydicom import uid

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io import limits
from echoslide.core.pacs.addresses import Sender
from echoslide.core.pacs.receive import STORAGE_CLASSES, listening
from echoslide.core.records import audit, inbox
from echoslide.core.records.store import Store

from .. import examples
from ..imaging.test_reading import dicom
from ..records.stored import ADMINISTRATOR, FIRST, on_disk
from .nodes import HEADER, ovary_file, require_program, sent


def statuses(answers):
    return [answer.get("Status") for answer in answers]


def held():
    return [(study.facts.patient.label, study.images) for study in inbox.studies(Store.at())]


def refusals():
    return [entry["by"] for entry in audit.trail(Store.at(), ADMINISTRATOR) if entry["action"] == "was refused"]


def test_what_is_acknowledged_is_stored_encrypted_and_once(database, run):
    first, second = ovary_file(), ovary_file(4)
    with listening("127.0.0.1", 0) as port:
        assert statuses(sent(port, first, second, first)) == [0, 0, 0]
    (row,) = run("inbox", "--json")[1]
    assert (row["study_uid"], row["patient_id"], row["images"], row["tool"]) == ("1.2.3", "R-17", 2, "pcos")
    stored = on_disk(Store.at())
    assert [
        part for part in (b"Roe", b"R-17", b"ACC-4471", first[-3000:-2900], first[30000:30100]) if part in stored
    ] == []


@pytest.mark.parametrize(
    ("convert", "propose"),
    [
        ("dcmconv +ti", "-xi"),
        ("dcmconv +tb", "-xb"),
        ("dcmconv +td", "-xd"),
        ("dcmcrle", "-xr"),
        ("dcmcjpeg +e1", "-xs"),
        ("dcmcjpeg +eb", "-xy"),
        ("dcmcjpls", "-xt"),
    ],
)
def test_dcmtk_sends_in_each_transfer_syntax(port, tmp_path, convert, propose):
    (file := tmp_path / "scan.dcm").write_bytes(ovary_file())
    program, *options = convert.split()
    subprocess.run([require_program(program), *options, file, file], check=True)
    # With +C, all are proposed in one context, and the node must pick the one that the file is in.
    subprocess.run([require_program("dcmsend"), "-aec", "ECHOSLIDE", "127.0.0.1", str(port), file], check=True)
    store_scu = require_program("/usr/bin/storescu")  # pynetdicom installs a program of the same name
    subprocess.run([store_scu, propose, "+C", "-aec", "ECHOSLIDE", "127.0.0.1", str(port), file], check=True)
    (study,) = inbox.studies(Store.at())
    (source,) = inbox.open_study(Store.at(), study.id, FIRST)
    assert np.abs(source.read().pixels.astype(int) - examples.ovary_scan().pixels).mean() < (
        4 if "eb" in convert else 0.01
    )


def test_every_class_that_is_accepted_is_stored(port):
    files = [ovary_file(SOPClassUID=kind) for kind in STORAGE_CLASSES]
    assert statuses(sent(port, *files)) == [0] * len(files)


def test_a_picture_that_cannot_be_read_is_refused_with_its_cause_and_the_next_is_taken(port):
    cut_short = dicom(**HEADER, NumberOfFrames=9)
    bad, good = sent(port, cut_short, ovary_file())
    assert (bad.Status, good.Status, "only 1 of the 9 frames" in bad.ErrorComment) == (0xC000, 0, True)
    assert held() == [("Roe, Ruth, ID R-17, born 1992-05-18", 1)]


def test_a_full_disk_is_reported_to_the_sender(port, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(limits.SPARE_DISK_BYTES))
        (answer,) = sent(port, ovary_file())
    assert (answer.Status, answer.ErrorComment, held()) == (0xA700, "The disk is full.", [])
    assert statuses(sent(port, ovary_file())) == [0]


def test_a_write_that_fails_is_not_acknowledged(monkeypatch):
    store = Store.at()
    with store.transaction() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    monkeypatch.setattr(Store, "at", lambda: store)
    with listening("127.0.0.1", 0) as port:
        (answer,) = sent(port, ovary_file())
    assert (answer.Status, "disk is full" in answer.ErrorComment, held()) == (0xA700, True, [])


def test_an_oversized_picture_is_cut_off_as_it_arrives(port, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    assert statuses(sent(port, dicom(np.zeros((2500, 2500), np.uint8), **HEADER))) == [None]
    assert (held(), refusals()) == ([], ["SCANNER@127.0.0.1"])


def test_only_listed_senders_are_answered():
    with listening("127.0.0.1", 0, [Sender.parse("ROOM1@127.0.0.1")]) as port:
        assert [sent(port, ovary_file(), title="ROOM2") for _ in range(2)] == [None, None]
        assert sent(port, ovary_file(), title="ROOM1", called="OTHER") is None
        assert statuses(sent(port, ovary_file(), title="ROOM1")) == [0]
    with listening("127.0.0.1", 0, [Sender.parse("ROOM1@127.0.0.2")]) as port:
        assert sent(port, ovary_file(4), title="ROOM1") is None
    assert (len(held()), refusals()) == (1, ["127.0.0.1", "ROOM1@127.0.0.1", "ROOM2@127.0.0.1"])


def test_it_answers_an_echo_and_takes_no_other_kind_of_object(port):
    scanner = pynetdicom.AE()
    for kind in (pynetdicom.sop_class.Verification, uid.CTImageStorage):
        scanner.add_requested_context(kind)
    association = scanner.associate("127.0.0.1", port, ae_title="ECHOSLIDE")
    assert association.send_c_echo().Status == 0
    assert [context.abstract_syntax for context in association.rejected_contexts] == [uid.CTImageStorage]
    association.release()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["receive", "--host", "0.0.0.0"], "list each scanner"),
        (["receive", "--sender", "ROOM1"], "not a title and an IP address"),
        (["--demo", "receive"], "A demo does not receive"),
        (["serve", "--demo", "--receive", "11112"], "A demo does not receive"),
        (["serve", "--sender", "ROOM1@127.0.0.1"], "need --receive"),
    ],
)
def test_it_does_not_start_unsafely(run, call, cause):
    status, text = run(*call)
    assert (status, cause in text) == (2, True)


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(EchoslideError, match="already in use"):
        listening("127.0.0.1", taken.getsockname()[1]).__enter__()
