import numpy as np
import pandas as pd
import pytest

from echoslide.core.models.network import sigmoid
from echoslide.core.training import calibration
from echoslide.core.training.datasets import fields
from echoslide.core.training.evaluation import reliability


def laboratory(name, offset, seed):
    """Figures whose true log odds are twice their logit less their crowding, plus `offset`."""
    rng = np.random.default_rng(seed)
    logits, crowding = rng.normal(0, 1.5, 20_000), rng.normal(0, 0.5, 20_000)
    mitosis = rng.random(20_000) < sigmoid(2 * (logits - crowding) + offset)
    return pd.DataFrame({"laboratory": name, "score": sigmoid(logits), "crowding": crowding, "mitosis": mitosis})


def test_a_known_calibration_is_recovered_and_is_reliable():
    table = laboratory("a", -1, 0)
    found = calibration.fitted(table, -1)
    assert (found.per_logit, found.per_crowding, found.offset) == pytest.approx((2, -2, -1), abs=0.1)
    chances = found.probabilities(table.score.to_numpy(), table.crowding.to_numpy())
    _, _, said, seen = zip(*reliability.bands(chances, table.mitosis.to_numpy()), strict=True)
    assert said == pytest.approx(seen, abs=0.03)


def test_a_laboratory_has_no_say_in_its_own_probabilities():
    strict, lenient = laboratory("strict", -2, 0), laboratory("lenient", 2, 1)
    chances = calibration.left_out_in_turn(pd.concat([strict, lenient]), -1)
    assert chances[: len(strict)].mean() == pytest.approx(lenient.mitosis.mean(), abs=0.02)


def test_the_threshold_for_true_probabilities_is_half_the_best_f1():
    rng = np.random.default_rng(0)
    chances = rng.random(200_000)
    mitosis = rng.random(200_000) < chances
    assert calibration.best_threshold(chances, mitosis, mitosis.sum()) == pytest.approx((3 - 5**0.5) / 2, abs=0.02)


def test_with_no_validation_fields_scores_stand_as_they_are(tmp_path):
    facts = calibration.operating_point("fast", tmp_path)
    assert facts == {"calibration": {"per_logit": 1, "per_crowding": 0, "offset": 0}, "threshold": 0.5}


def test_a_strong_unmarked_figure_is_no_negative_where_marks_are_incomplete():
    def drawn(complete):
        none = np.empty((0, 2))
        field = fields.LabelledField("set", "group", np.zeros((9, 9, 3)), 0.25, none, none, none, complete)
        places = fields.false_alarms(
            [fields.Alarm(field, np.array([x, 0]), score) for x, score in enumerate((0.2, 0.9))]
        )
        rng = np.random.default_rng(0)
        return {places.draw(rng)[1][0] for _ in range(40)}

    assert (drawn(complete=True), drawn(complete=False)) == ({0, 1}, {0})
