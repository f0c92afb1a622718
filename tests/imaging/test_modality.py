import numpy as np
import pytest

from echoslide.core.imaging.modality import is_stained
from echoslide.core.samples import demo


def test_a_pale_field_with_an_inked_margin_is_stained():
    pixels = (0.3 * demo.field_scan("field", 0).pixels + 0.7 * np.array([200, 200, 225])).astype(np.uint8)
    pixels[:, : pixels.shape[1] // 25] = 10
    assert is_stained(pixels)


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.85, 0.6), (0.7, 0.85, 1)], ids=["grey", "sepia", "blue"])
@pytest.mark.parametrize("part", [np.s_[:, :], np.s_[120:260, 180:380]], ids=["whole", "no black"])
def test_a_tinted_scan_is_not_stained(tint, part):
    assert not is_stained((demo.ovary_scan("ovary", 3).pixels[part] * tint).astype(np.uint8))


def test_a_field_photographed_through_an_eyepiece_is_stained():
    field = np.pad(demo.field_scan("field", 0).pixels[:400, :400], [(300, 300), (100, 100), (0, 0)])
    rows, columns = np.indices(field.shape[:2])
    assert is_stained(field * (np.hypot(rows - 500, columns - 300) < 200)[..., None])


def test_the_guess_can_be_overruled(run, saved):
    grey = saved(demo.field_scan("field", 0).grey[:400, :400])
    for command in (("mitosis", grey, "--um-per-px", 0.25, "--json"), ("tissue", grey, "--json")):
        assert "--stained" in run(*command)[1][0]["error"]
        assert run(*command, "--stained")[0] == 0
