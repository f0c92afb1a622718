import cv2
import numpy as np
import pandas as pd
import pytest

from echoslide.core.histology.opinion import PATCHES, feature_map, opinion
from echoslide.core.imaging.read import read_file
from echoslide.core.imaging.scan import Scan
from echoslide.core.models import store
from echoslide.core.samples.tissue import simulate_tissue
from echoslide.core.training.evaluation.figures import auc
from echoslide.core.training.recipes import tissue


def table_of(malignant, groups):
    return pd.DataFrame({"malignant": malignant, "group": groups, "path": range(len(groups)), "source": "one"})


def test_the_head_scores_malignant_pictures_above_zero():
    malignant = np.arange(60) % 2 == 1
    given = np.random.default_rng(0).normal(50, 1, (60, 3))
    given[malignant, 0] += 8
    table = table_of(malignant, np.arange(60) // 3)
    *weights, bias = tissue.fit(given, table)
    assert np.array_equal(given @ weights + bias > 0, malignant)
    assert np.array_equal(tissue.held_out(given, table, "group") > 0, malignant)
    assert tissue.calibration(given, table) > 0


def test_a_held_out_score_learns_nothing_from_its_own_group():
    """Each group has a feature of its own, which tells its label only to a head that saw the group."""
    groups = np.arange(48) // 4
    table, given = table_of(groups % 2 == 1, groups), np.eye(12)[groups]
    *weights, bias = tissue.fit(given, table)
    assert auc(np.column_stack([table.malignant, given @ weights + bias])) == 1
    assert auc(np.column_stack([table.malignant, tissue.held_out(given, table, "group")])) <= 0.5


def test_auc_is_the_share_of_pairs_in_the_right_order():
    assert auc(np.array([[1, 0.9], [1, 0.4], [0, 0.4], [0, 0.1]])) == 3.5 / 4
    assert np.isnan(auc(np.array([[1, 0.9], [1, 0.4]])))


def field(label, seed):
    """Nests of tumour cells for "malignant", and the same stroma's colour with a few small nuclei for "benign"."""
    rng = np.random.default_rng(seed)
    if label == "malignant":
        return simulate_tissue(rng, 3, (896, 896)).pixels
    fibres = cv2.resize(rng.normal(0, 10, (112, 14)), (896, 896))
    pixels = (np.array([236, 170, 216]) + fibres[..., None] * (0.3, 1.5, 0.7)).clip(0, 255).astype(np.uint8)
    for centre in rng.integers(0, 896, (40, 2)).tolist():
        cv2.ellipse(pixels, centre, (12, 4), 0, 0, 360, (130, 80, 160), -1)
    return pixels


def test_the_shipped_head_finds_tumour_more_malignant_than_stroma():
    benign, malignant = (opinion(Scan(label, field(label, 0))) for label in ("benign", "malignant"))
    assert malignant.score > benign.score


def test_the_shipped_head_tells_invasive_carcinoma_from_that_in_situ(real_data):
    table = tissue.labelled(real_data).groupby("label").head(4)
    in_situ, invasive = (
        np.mean([opinion(read_file(path)).invasive_score for path in table[table.label == label].path])
        for label in ("in_situ", "invasive")
    )
    assert in_situ < 0.5 < invasive


def test_carcinoma_in_situ_is_malignant_and_not_invasive(real_data):
    table = tissue.labelled(real_data)
    assert set(table.source) == {"bach", "breakhis", "ucsb_breast"}
    table = table.drop_duplicates("label").set_index("label")
    kinds = table.loc[["normal", "in_situ", "invasive"], ["malignant", "invasive"]]
    assert kinds.to_numpy().tolist() == [[False, False], [True, False], [True, True]]


def test_a_scale_sets_how_many_tiles_a_field_is_cut_into():
    pixels = field("benign", 0)
    assert [len(feature_map(pixels, um_per_px)) // PATCHES for um_per_px in (0.25, None, 1.0)] == [1, 2, 3]


@pytest.fixture
def trained_head(tmp_path, configure):
    """The shipped features, with a head fitted to four labelled fields on disk."""
    (folder := tmp_path / "histology" / "drawn").mkdir(parents=True)
    rows = []
    for seed, label in enumerate(["benign", "malignant", "benign", "malignant"]):
        cv2.imwrite(folder / f"{seed}.png", field(label, seed)[..., ::-1])
        rows.append({"file": f"{seed}.png", "split": "train", "group": seed, "label": label})
    pd.DataFrame(rows).to_csv(folder / "manifest.csv")
    table = tissue.labelled(tmp_path)
    head = tissue.fit(tissue.features(table, list), table)
    content, facts = store.load("tissue")
    store.save(tmp_path / "weights" / "tissue", facts["file"], content, facts | {"head": head.tolist()})
    configure(weights=tmp_path / "weights")


def test_labels_keep_their_meaning_from_the_manifest_to_the_reading(trained_head):
    for label in ("benign", "malignant"):
        assert opinion(Scan(label, field(label, 9))).reading == f"more like the {label} examples"
