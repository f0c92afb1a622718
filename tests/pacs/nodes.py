"""Simulated scans as a scanner would send them, and an archive of the tests' own, all on loopback."""

import contextlib
import io
import json
import shutil
import subprocess
import time
import urllib.request

import pydicom
import pynetdicom
import pytest
from pydicom import uid
from pynetdicom import evt

from echoslide.core.samples import demo

from .. import examples
from ..browser.driver import free_port
from ..imaging.test_reading import dicom, region

HEADER = {
    "PatientName": "Roe^Ruth",
    "PatientID": "R-17",
    "IssuerOfPatientID": "NORTH",
    "PatientBirthDate": "19920518",
    "PatientSex": "F",
    "StudyDate": "20260310",
    "StudyTime": "091500",
    "AccessionNumber": "ACC-4471",
    "StudyDescription": "US pelvis",
    "Modality": "US",
    "StudyInstanceUID": "1.2.3",
    "SeriesInstanceUID": "1.2.3.1",
}


def ovary_file(follicles=14, **tags):
    regions = [region(0.023, 0.023)]
    return dicom(examples.ovary_scan(follicles).pixels[..., 0], SequenceOfUltrasoundRegions=regions, **HEADER | tags)


def neck_file(visit=0, **tags):
    """With the clicks that outline its lobe."""
    scan, clicks = demo.neck_scan("", 7000, visit)
    tags = HEADER | {"StudyDescription": "Thyroid", "SequenceOfUltrasoundRegions": [region(0.01, 0.01)]} | tags
    return dicom(scan.pixels[..., 0], **tags), clicks


def dataset(content):
    return pydicom.dcmread(io.BytesIO(content))


def sent(port, *contents, title="SCANNER", called="ECHOSLIDE"):
    """The answer to each, or None if the call is refused."""
    scanner, files = pynetdicom.AE(title), [dataset(content) for content in contents]
    for kind in {(file.SOPClassUID, file.file_meta.TransferSyntaxUID) for file in files}:
        scanner.add_requested_context(*kind)
    association = scanner.associate("127.0.0.1", port, ae_title=called)
    if not association.is_established:
        return None
    answers = [association.send_c_store(file) for file in files]
    association.release()
    return answers


class Archive:
    """It answers each file with the next of `statuses`, and then with success."""

    def __init__(self, *statuses, classes=(uid.ComprehensiveSRStorage, uid.EncapsulatedPDFStorage)):
        self.statuses, self.files, self._entity = list(statuses), {}, pynetdicom.AE("ARCHIVE")
        self._entity.require_called_aet = True
        for kind in (*classes, pynetdicom.sop_class.Verification):
            self._entity.add_supported_context(kind)
        server = self._entity.start_server(("127.0.0.1", 0), False, evt_handlers=[(evt.EVT_C_STORE, self._store)])
        self.address = f"ARCHIVE@127.0.0.1:{server.server_address[1]}"

    def _store(self, event):
        status = self.statuses.pop(0) if self.statuses else 0
        if status is None:
            event.assoc.abort()
        elif status in (0, 0xB000):
            self.files[event.dataset.SOPInstanceUID] = event.dataset
        return status or 0

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._entity.shutdown()


def require_program(name):
    if not (found := shutil.which(name) or shutil.which(name, path="/usr/sbin")):
        pytest.skip(f"{name} is not installed.")
    return found


class Orthanc:
    def __init__(self, folder, echoslide_port):
        self.port, self._web = free_port(), free_port()
        settings = {
            "StorageDirectory": str(folder),
            "IndexDirectory": str(folder),
            "DicomAet": "ORTHANC",
            "DicomPort": self.port,
            "HttpPort": self._web,
            "RemoteAccessAllowed": False,
            "DicomAlwaysAllowStore": False,
            "DicomCheckModalityHost": True,
            "DicomModalities": {"echoslide": ["ECHOSLIDE", "127.0.0.1", echoslide_port]},
        }
        (folder / "orthanc.json").write_text(json.dumps(settings))
        command = [require_program("Orthanc"), folder / "orthanc.json"]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def __enter__(self):
        for _ in range(300):
            with contextlib.suppress(OSError):
                self.ask("system")
                return self
            time.sleep(0.1)
        self.__exit__()
        raise TimeoutError("Orthanc did not start.")

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()

    def fetch(self, path, body=None):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self._web}/{path}", body) as answer:
            return answer.read()

    def ask(self, path, body=None):
        return json.loads(self.fetch(path, body))
