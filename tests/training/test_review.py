"""The simulated reviewer."""

import numpy as np
import pytest

from echoslide.core.histology.detection.figures import Figure
from echoslide.core.training.datasets.fields import LabelledField
from echoslide.core.training.evaluation import review
from echoslide.core.training.evaluation.figures import Evaluation

MITOSES = np.array([[10.0 * number, 10] for number in range(1, 21)])


@pytest.mark.parametrize(("offered", "right", "decisions"), [(20, 1, 15), (10, 0, 8)])
def test_it_stops_once_the_score_is_final_and_is_wrong_where_mitoses_are_not_offered(offered, right, decisions):
    pixels = np.zeros((201, 1000, 3), np.uint8)  # just over 2 mm² at this scale
    field = LabelledField("drawn", "one", pixels, 10**0.5, MITOSES, np.empty((0, 2)), np.empty((0, 4)))
    figures = tuple(Figure(centre, 0.9, centre[None]) for centre in MITOSES[:offered])
    review.measure(review.offered([field], [figures]), [], report := Evaluation())
    assert [figure.value for figure in report.figures] == [right, decisions]
