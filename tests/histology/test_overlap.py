import csv

import cv2
import numpy as np
import pytest

from echoslide.core.histology.counting import overlap
from echoslide.core.histology.counting.overlap import overlaps
from echoslide.core.imaging.read import read_file
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.samples.tissue import UM_PER_PX, simulate_tissue


def field(pixels, um_per_px=UM_PER_PX):
    return Scan("field", np.ascontiguousarray(pixels), Scale.square(um_per_px / 1000, "a typed value"))


def turned(pixels, degrees=37):
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(pixels, matrix, (width, height), borderValue=(240, 240, 240))


COPIES = {
    "mirrored": np.fliplr,
    "upside down": np.flipud,
    "turned a quarter": np.rot90,
    "turned a little": turned,
    "mirrored and turned": lambda pixels: turned(np.fliplr(pixels)),
    "a mirrored part": lambda pixels: np.fliplr(pixels[50:, 400:]),
}


@pytest.fixture(scope="module")
def drawn():
    return [simulate_tissue(np.random.default_rng(seed), 0, (600, 800)).pixels for seed in range(12)]


@pytest.mark.parametrize("copy", COPIES)
def test_a_copy_is_noticed_however_it_lies(drawn, copy):
    assert overlaps({1: field(drawn[0]), 2: field(drawn[1]), 5: field(COPIES[copy](drawn[0]))}) == [(1, 5)]


def test_bare_glass_overlaps_only_its_own_copy(drawn):
    glass = np.full((600, 800, 3), 243, np.uint8)
    assert overlaps({1: field(glass), 2: field(drawn[0]), 3: field(glass - 1), 4: field(glass)}) == [(1, 4)]


def test_unrelated_fields_are_not_matched_in_full_and_no_pair_is_matched_again(drawn, monkeypatch):
    matched, matches = [], overlap._matches

    def counted(ours, theirs):
        matched.append(len(ours) / len(theirs))
        return matches(ours, theirs)

    monkeypatch.setattr(overlap, "_matches", counted)
    scans = dict(enumerate(map(field, drawn)))
    assert overlaps(scans) == []
    assert np.mean(matched) < 0.1
    matched.clear()
    del scans[3]
    assert (overlaps(scans), matched) == ([], [])


def test_real_fields_overlap_only_their_own_copies(real_data):
    folder = real_data / "histology/mitos14_fields"
    rows = list(csv.DictReader((folder / "manifest.csv").read_text().splitlines()))[:12]  # neighbours on one slide
    scans = [field(read_file(folder / row["file"]).pixels, float(row["um_per_px"])) for row in rows]
    edge = cv2.GaussianBlur(turned(scans[4].pixels, 3), (0, 0), 2)[::-1, -300:]
    assert overlaps(dict(enumerate([*scans, field(edge, float(rows[4]["um_per_px"]))]))) == [(4, 12)]


def test_a_copy_is_noticed_under_another_scale(drawn):
    copy = field(np.fliplr(drawn[0]))
    rescaled = copy.scaled(Scale.square(1.33 * copy.scale.mm_per_px[0], "a typed value"))
    assert overlaps({1: field(drawn[0]), 2: rescaled}) == [(1, 2)]
