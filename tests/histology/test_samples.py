import numpy as np

from echoslide.core.histology.detect import Survey
from echoslide.core.histology.detection.figures import centres
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.slides import Slide
from echoslide.core.samples import section


def test_the_sample_slides_hot_spot_is_found_where_it_was_drawn(tmp_path):
    truth = section.write_slide(tmp_path / "slide.tif")
    found = Survey(Slide.open(tmp_path / "slide.tif")).finish().detections()
    nearest = geometry.distances(centres(found.mitoses()), truth).min(axis=1)
    assert (nearest.max() < 20, len(nearest) >= 0.8 * len(truth)) == (True, True)
    assert np.abs(np.reshape(found.hot_spot().box, (2, 2)).mean(axis=0) - section.HOT_SPOT).max() < 700
