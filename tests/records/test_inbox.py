import time

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io import limits
from echoslide.core.imaging.read import read_bytes
from echoslide.core.records import audit, backup, cases, erasure, inbox, tables
from echoslide.core.records.arrivals import Arrival
from echoslide.core.records.store import Store
from echoslide.core.review.edits import RemovePicture
from echoslide.core.review.patient import Patient
from echoslide.core.thyroid.case import ThyroidCase

from .. import examples
from ..imaging.test_reading import GREY, dicom
from ..pacs.nodes import HEADER
from .stored import ADMINISTRATOR, FIRST, flip_a_bit, named, on_disk, rows


def file(number=1, pixels=GREY, **tags):
    return dicom(pixels, **HEADER | {"SOPInstanceUID": f"1.2.3.1.{number}", "InstanceNumber": number} | tags)


def receive(store, *files):
    for content in files:
        inbox.keep(store, Arrival.read(content, "ROOM1@127.0.0.1"))
    return inbox.studies(store)


def listed(store):
    return sorted((study.facts.patient.id, study.images) for study in inbox.studies(store))


def test_a_study_opens_in_order_and_whole(store, monkeypatch):
    monkeypatch.setattr(inbox, "_PART_BYTES", 1000)
    (study,) = receive(store, file(10, GREY[::-1]), file(9))
    first, second = inbox.open_study(store, study.id, FIRST)
    assert (first.name, second.name) == ("Series 1, image 9", "Series 1, image 10")
    assert np.array_equal(second.read().pixels[..., 0], GREY[::-1])
    trail = [(entry["by"], entry["action"], entry["person"][:3]) for entry in audit.trail(store, ADMINISTRATOR)]
    assert trail == [
        ("first", "opened a study from the inbox", "Roe"),
        ("ROOM1@127.0.0.1", "sent a study to the inbox", ""),
    ]


def test_two_patients_under_one_study_uid_are_two_studies(store):
    receive(
        store, file(1), file(2, PatientID="other"), file(3, PatientBirthDate="19600101"), file(4, IssuerOfPatientID="S")
    )
    assert listed(store) == [("R-17", 1)] * 3 + [("other", 1)]


def test_a_picture_that_is_sent_again_under_a_corrected_patient_moves(store):
    receive(store, file(1, PatientID="wrong"), file(1))
    assert listed(store) == [("R-17", 1)]


def test_a_uid_that_is_used_again_for_other_pixels_loses_neither(store):
    receive(store, file(1), file(1, GREY[::-1]), file(1, np.array([GREY] * 2)))
    assert listed(store) == [("R-17", 3)]
    assert len(inbox.missing_from(store, ThyroidCase().added(read_bytes("x", file(1))))) == 2


@pytest.mark.parametrize(
    ("tags", "tool"),
    [
        ({}, "pcos"),
        ({"StudyDescription": "", "TransducerType": "ENDOCAV_CLA"}, "pcos"),
        ({"StudyDescription": "US Schilddrüse", "SpecificCharacterSet": "ISO_IR 100"}, "thyroid"),
        ({"StudyDescription": "", "BodyPartExamined": "THYROID"}, "thyroid"),
        ({"StudyDescription": "US pelvis and thyroid"}, None),
        ({"StudyDescription": "Entire outer renal pelvis, gynaecomastia"}, None),
        ({"pixels": examples.field_scan().pixels, "photometric": "RGB"}, "histopathology"),
    ],
)
def test_the_tool_follows_from_the_header_or_is_left_open(tags, tool):
    assert receive(Store.at(), file(**tags))[0].tool == tool


@pytest.mark.parametrize(
    ("comment", "side"),
    [("RT OVARY", "right"), ("Left lobe TRV", "left"), ("RT LT OVARY", None), ("L OVARY", None), ("RT KIDNEY", None)],
)
def test_a_label_in_the_header_gives_the_side_only_if_it_is_plain(comment, side):
    assert read_bytes("x", file(ImageComments=comment)).laterality == side


def test_a_study_has_a_size_limit(store, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 2 * len(file()))
    receive(store, file(1), file(2), file(2))
    with pytest.raises(EchoslideError, match="The study is over"):
        receive(store, file(3))
    assert listed(store) == [("R-17", 2)]


def test_a_study_expires_unless_it_is_opened(store, monkeypatch):
    start = time.time()

    def on_day(day):
        monkeypatch.setattr(time, "time", lambda: start + day * 86400)

    studies = receive(store, file(1), file(2, PatientID="other"))
    on_day(20)
    inbox.open_study(store, next(study.id for study in studies if study.facts.patient.id == "other"), FIRST)
    on_day(31)
    assert listed(store) == [("other", 1)]
    inbox.remove_expired(store)
    assert [len(rows(store, table)) for table in (tables.inbox, tables.inbox_files, tables.inbox_parts)] == [1, 1, 1]
    assert audit.trail(store, ADMINISTRATOR)[0]["action"] == "let a study expire, unopened"


def test_someone_who_is_only_in_the_inbox_is_erased_from_the_disk(store):
    receive(store, file(1), file(2, GREY[::-1], PatientID="other", PatientName="Poe"))
    (study,) = (each for each in inbox.studies(store) if each.facts.patient.id == "R-17")
    (source,) = inbox.open_study(store, study.id, FIRST)
    before = {sealed for _, _, sealed in rows(store, tables.inbox_parts)}
    assert erasure.forget(store, "R-17", ADMINISTRATOR)["studies_erased"] == 1
    (gone,) = before - {sealed for _, _, sealed in rows(store, tables.inbox_parts)}
    assert (listed(store), gone[100:160] in on_disk(store)) == ([("other", 1)], False)
    with pytest.raises(EchoslideError, match="no longer in the inbox"):
        source.read()
    assert erasure.forget(store, "Poe", ADMINISTRATOR)["studies_erased"] == 1


def test_erasure_asks_about_a_study_that_her_case_was_made_of_under_another_id(store):
    receive(store, file(PatientID="mistyped"))
    case = ThyroidCase().added(read_bytes("x", file(PatientID="mistyped")))
    cases.save(store, named(case, Patient("Roe, Ruth", "R-17")), FIRST)
    with pytest.raises(erasure.Undecided, match="mistyped.*the same picture"):
        erasure.forget(store, "R-17", ADMINISTRATOR)


def test_a_case_is_told_of_pictures_that_came_late_but_not_of_one_that_was_removed(store):
    (study,) = receive(store, file(1), file(2, GREY[::-1]))
    case = ThyroidCase()
    for source in inbox.open_study(store, study.id, FIRST):
        case = case.added(source.read())
    receive(store, file(3), file(4, StudyInstanceUID="1.9"), file(5, PatientID="other"))
    late = inbox.missing_from(store, case.decided(RemovePicture(2)))
    assert [source.name for source in late.values()] == ["Series 1, image 3"]


def test_a_study_that_has_grown_is_not_discarded(store):
    (seen,) = receive(store, file(1))
    (grown,) = receive(store, file(2))
    with pytest.raises(EchoslideError, match="has changed"):
        inbox.discard(store, seen, FIRST)
    inbox.discard(store, grown, FIRST)
    assert rows(store, tables.inbox_parts) == []


def test_the_inbox_is_in_a_backup(database, tmp_path):
    receive(store := Store.at(), file())
    backup.backup(store, tmp_path / "copy", ADMINISTRATOR)
    store.close()
    database()
    backup.restore(tmp_path / "copy", ADMINISTRATOR)
    (study,) = inbox.studies(store := Store.at())
    assert inbox.open_study(store, study.id, FIRST)[0].read().dicom["PatientID"] == "R-17"


def test_a_damaged_picture_is_named_and_sending_it_again_mends_it(store):
    (study,) = receive(store, file())
    flip_a_bit(store, tables.inbox_parts.c.sealed)
    with pytest.raises(EchoslideError, match="damaged"):
        inbox.open_study(store, study.id, FIRST)[0].read()
    receive(store, file())
    assert inbox.open_study(store, study.id, FIRST)[0].read().width == 128
