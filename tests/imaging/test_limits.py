import io
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image

from echoslide.core.imaging.io import limits

from .test_reading import dicom

# Caps the memory that may be added after start-up, and the processor time.
CAPPED = """
import resource, psutil
from echoslide.core.cli.main import main
import echoslide.core.imaging.io.dicom, echoslide.core.imaging.io.slides
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 150 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_oversized_files_are_refused_before_memory_or_time_is_spent(tmp_path):
    Image.new("1", (20_000, 20_000)).save(tmp_path / "pixels.png")
    with (tmp_path / "bytes.png").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    (tmp_path / "rows.dcm").write_bytes(dicom(Rows=60_000, Columns=60_000))
    (tmp_path / "frames.dcm").write_bytes(dicom(np.zeros((2, 32, 32), np.uint8), NumberOfFrames=10**6))
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(limits.ARCHIVE_FILES + 1):
            archive.writestr(f"{number}.png", b"x")
    with zipfile.ZipFile(bomb := tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.png", bytes(10**6))
    bomb.write_bytes(bomb.read_bytes().replace(struct.pack("<I", 10**6), struct.pack("<I", 4 * 10**9)))
    with zipfile.ZipFile(tmp_path / "honest.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.png", bytes(200 * 2**20))
    deflated = pydicom.dcmread(io.BytesIO(dicom(np.zeros((200, 1000, 1000), np.uint8))))
    deflated.file_meta.TransferSyntaxUID = pydicom.uid.DeflatedExplicitVRLittleEndian
    deflated.save_as(tmp_path / "deflated.dcm")
    (tmp_path / "cine.dcm").write_bytes(dicom(Rows=5000, Columns=5000, NumberOfFrames=100))
    tifffile.imwrite(tmp_path / "floats.tif", np.zeros((16, 16, 3), np.float32), photometric="rgb", metadata=None)
    with tifffile.TiffFile(tmp_path / "floats.tif", mode="r+b") as file:
        for side in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            file.pages.first.tags[side].overwrite(9000)

    command = [sys.executable, "-c", CAPPED, "inspect", *tmp_path.glob("*.*"), "--json"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, ["the limit" in line for line in done.stdout.splitlines()]) == (1, [True] * 10), done
