import io

import pypdf
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.read import read_bytes
from echoslide.core.ovary.case import Case, Picture
from echoslide.core.pacs.addresses import Destination
from echoslide.core.pacs.archive import file_report
from echoslide.core.records import audit, clinic, deliveries, inbox
from echoslide.core.records.arrivals import Arrival
from echoslide.core.records.open_case import OpenCase
from echoslide.core.records.store import Store

from ..browser.driver import free_port
from ..records.stored import ADMINISTRATOR, FIRST, noted
from .nodes import Archive, Orthanc, dataset, ovary_file


def signed_case(store, *scans):
    case = Case()
    for scan in scans or [read_bytes("IM1", ovary_file())]:
        case = case.added(Picture.read(scan), opening=True)
    opened = OpenCase(store, FIRST, case)
    opened.sign("Dr First")
    return opened


def filed(opened, address):
    clinic.set_destination(opened.store, address, True, ADMINISTRATOR)
    return file_report(opened, address)


def test_a_failure_is_recorded_and_sending_again_leaves_one_copy(database):
    opened = signed_case(Store.at())
    with Archive(0, 0xA700) as archive:
        failed, again = filed(opened, archive.address), filed(opened, archive.address)
    assert failed.error.endswith("refused it (A700; refused: out of resources). It stored 1 of the 2 files.")
    assert (again.error, sorted(file.Modality for file in archive.files.values())) == ("", ["DOC", "SR"])
    attempts = deliveries.of_cases(opened.store, [opened.case_id])[opened.case_id]
    assert (attempts, deliveries.outcomes(attempts, 1), deliveries.outcomes(attempts, 2)) == (
        [failed, again],
        {archive.address: again},
        {archive.address: again},
    )
    trail = [(entry["action"], entry["person"][:3]) for entry in audit.trail(opened.store, ADMINISTRATOR)]
    assert {("sent a report", "Roe"), ("could not send a report", "Roe")} <= set(trail)


def test_an_amended_report_is_a_new_object():
    opened = signed_case(Store.at())
    with Archive() as archive:
        filed(opened, archive.address)
        opened.change(lambda case: noted(case, "Amended"))
        with pytest.raises(EchoslideError, match="signed and saved"):
            filed(opened, archive.address)
        opened.sign()
        filed(opened, archive.address)
    assert len(archive.files) == 4


def test_a_failure_is_not_forgotten_when_the_case_is_amended():
    opened = signed_case(Store.at())
    with Archive(0xA700) as archive:
        failed = filed(opened, archive.address)
    assert deliveries.outcomes([failed], 2) == {archive.address: failed}


def test_a_case_whose_pictures_came_again_under_another_patient_is_not_sent():
    store, own = Store.at(), {"SOPInstanceUID": "1.2.3.1.1"}
    opened = signed_case(store, read_bytes("IM1", ovary_file(**own)))
    inbox.keep(store, Arrival.read(ovary_file(**own, PatientID="P-2", PatientName="Poe"), "ROOM1"))
    assert inbox.studies(store)[0].facts.key not in opened.case.studies
    with Archive() as archive, pytest.raises(EchoslideError, match="as those of Poe, ID P-2"):
        filed(opened, archive.address)


def test_only_an_administrator_sets_where_reports_go():
    opened = signed_case(Store.at())
    with Archive() as archive:
        with pytest.raises(EchoslideError, match="Only an administrator"):
            clinic.set_destination(opened.store, archive.address, True, FIRST)
        with pytest.raises(EchoslideError, match="nothing was sent"):
            file_report(opened, archive.address)
    assert archive.files == {}


@pytest.fixture
def exported(run, tmp_path):
    def export(*options):
        (tmp_path / "IM1").write_bytes(ovary_file())
        run("pcos", tmp_path / "IM1", "--export", tmp_path / "out", "--formats", "sr,dicom-pdf,pdf", *options)
        return tmp_path / "out"

    return export


def test_nothing_is_called_sent_until_the_archive_says_so(run, exported):
    folder = exported("--identifiers")

    def errors(address):
        status, answers = run("send", folder, "--to", address, "--json")
        assert status == any("error" in answer for answer in answers)
        return [answer.get("error", answer.get("warning")) or "" for answer in answers]

    with Archive(None, 0xB000) as archive, Archive(classes=()) as choosy:
        broke_off, warned = errors(archive.address)
        assert ("broke off" in broke_off, "with a warning (B000" in warned) == (True, True)
        assert errors(archive.address) == ["", ""]
        assert all("called ae title not recognised" in each for each in errors(f"X{archive.address}"))
        assert all("does not take" in each for each in errors(choosy.address))
    assert all("does not answer" in each for each in errors(f"ARCHIVE@127.0.0.1:{free_port()}"))


def test_a_report_with_no_patient_and_a_file_that_is_not_dicom_stay_here(run, exported):
    with Archive() as archive:
        _, answers = run("send", *sorted(exported().iterdir()), "--to", archive.address, "--json")
    causes = [answer["error"][:24] for answer in answers]
    assert (sorted(set(causes)), archive.files) == (["This is not a DICOM file", "This report names no pat"], {})


@pytest.mark.parametrize("text", ["ARCHIVE", "A@host", "A@host:0", "A@host:70000", f"{'A' * 17}@host:104", "A\\B@h:1"])
def test_a_malformed_destination_is_refused(text):
    with pytest.raises(EchoslideError, match="TITLE@HOST:PORT"):
        Destination.parse(text)


def test_the_round_trip_with_orthanc(port, tmp_path):
    store = Store.at()
    clinic.set_heading(store, "North Clinic", ADMINISTRATOR)
    with Orthanc(tmp_path, port) as orthanc:
        for side, follicles in (("R", 14), ("L", 4)):
            study = orthanc.ask("instances", ovary_file(follicles, ImageLaterality=side, PatientSex="U"))["ParentStudy"]
        assert orthanc.ask("modalities/echoslide/store", study.encode())["FailedInstancesCount"] == 0
        (received,) = inbox.studies(store)
        opened = signed_case(store, *(source.read() for source in inbox.open_study(store, received.id, FIRST)))
        for _ in range(2):
            assert filed(opened, f"ORTHANC@127.0.0.1:{orthanc.port}").error == ""
        assert (orthanc.ask("studies"), len(orthanc.ask("patients"))) == ([study], 1)
        files = {own: dataset(orthanc.fetch(f"instances/{own}/file")) for own in orthanc.ask("instances")}
        assert sorted(file.Modality for file in files.values()) == ["DOC", "SR", "US", "US"]
        (document,) = (own for own, file in files.items() if file.Modality == "DOC")
        text = pypdf.PdfReader(io.BytesIO(orthanc.fetch(f"instances/{document}/pdf"))).pages[0].extract_text()
    assert [
        part for part in ("North Clinic", "Roe, Ruth", "Right ovary", "Signed by Dr First") if part not in text
    ] == []
