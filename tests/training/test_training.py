import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.samples.ovary import Scanner, simulate_ovary
from echoslide.core.training.datasets import class_folders, data
from echoslide.core.training.datasets.boxes import read_boxes
from echoslide.core.training.evaluation import figures, ranking
from echoslide.core.training.recipes import imfrcnn, inception, pconet, tissue


def test_both_networks_have_the_papers_parameter_counts():
    assert pconet.build().count_params() == 582_690
    assert inception.build().count_params() == 48_018_722


def test_train_then_evaluate_on_a_users_folders(run, tmp_path, monkeypatch, configure):
    rng = np.random.default_rng(0)
    for split in ("train", "test"):
        for label, count in (("infected", 14), ("notinfected", 2)):
            (folder := tmp_path / "data" / split / label).mkdir(parents=True)
            for number in range(2):
                Image.fromarray(simulate_ovary(rng, count, Scanner(), 160).grey).save(folder / f"{number}.png")
    original = data.rgb(tmp_path / "data/train/infected/0.png")
    Image.fromarray(cv2.resize(original[:, ::-1], (200, 190))).save(copy := tmp_path / "data/test/infected/copy.jpg")
    assert class_folders.crossing_the_split(tmp_path / "data") == [copy]

    monkeypatch.chdir(tmp_path)
    status, text = run("train", "pconet_paper", "--data", "data", "--steps", 2)
    assert (status, "near copies" in text) == (0, True)
    configure(weights="trained")
    assert run("evaluate", "pconet_paper", "--data", "data")[0] == 0
    card = (tmp_path / "trained/pconet_paper/card.md").read_text(encoding="utf-8")
    assert all(part in card for part in ("--steps 2", "Accuracy, unseen groups", "5 images"))


def test_no_group_is_on_two_sides_of_a_split(tmp_path):
    (tmp_path / "own").mkdir()
    rows = [(f"{n}.png", "test" if n >= 180 else "train", f"g{n // 3}") for n in range(210)]
    pd.DataFrame(rows, columns=["file", "split", "group"]).to_csv(tmp_path / "own/manifest.csv")
    groups = [set(data.rows(tmp_path, "own", part).group) for part in ("fit", "validation", "test")]
    assert all(groups)
    assert sum(map(len, groups)) == len(set.union(*groups)) == 70


def test_a_mask_file_gives_its_outline(saved):
    ellipse = geometry.ellipse((70, 40), (30, 20), count=200)
    (outline,) = data.outlines(saved(geometry.fill(ellipse, (90, 140))))
    assert geometry.area(outline) == pytest.approx(np.pi * 600, rel=0.02)


def test_intervals_widen_when_cases_come_in_groups_and_never_vanish():
    hits = np.repeat([0, 1] * 5, 20)
    apart, grouped = (figures.share("", hits, [str(n // size) for n in range(200)], "") for size in (1, 20))
    assert grouped.low < apart.low < 0.5 < apart.high < grouped.high
    assert figures.share("", [1] * 10, list("abcdefghij"), "").low == pytest.approx(0.72, abs=0.01)
    assert figures.rate("", np.zeros(10), [0.1] * 10, list("abcdefghij"), "").high == pytest.approx(3.69, abs=0.01)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("boxes.csv", "file,class,xmin,ymin,xmax,ymax\nimages/a.png,mitotic,10,20,40,60\n"),
        ("boxes.csv", "\ufeffFilename;width;Class;xmin;ymin;xmax;ymax\r\na.png;99;Mitotic;10;20;40;60\r\n;;;;;;\r\n"),
        (
            "coco.json",
            '{"images": [{"id": 7, "file_name": "a.png"}], "categories": [{"id": 1, "name": "mitosis"}],'
            '"annotations": [{"image_id": 7, "category_id": 1, "bbox": [10, 20, 30, 40]}]}',
        ),
    ],
)
def test_a_users_boxes_in_either_form(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert {key: rows.tolist() for key, rows in read_boxes(tmp_path).items()} == {
        ("a.png", "mitotic"): [[10, 20, 40, 60]]
    }
    (tmp_path / name).write_bytes(content.replace("itot", "x").replace("itos", "x").encode())
    with pytest.raises(EchoslideError, match="class other than"):
        read_boxes(tmp_path)


def test_breakhis_as_its_publisher_lays_it_out(tmp_path):
    for kind, slide in (("benign", "B_A-14-22549AB"), ("benign", "B_A-14-22549CD"), ("malignant", "M_DC-14-2523")):
        (folder := tmp_path / f"histology_slides/breast/{kind}/SOB/type/SOB_{slide}/40X").mkdir(parents=True)
        (folder / f"SOB_{slide}-40-001.png").touch()
    table = tissue.labelled(tmp_path)
    assert list(zip(table.group, table.malignant, strict=True)) == [("14-22549", False)] * 2 + [("14-2523", True)]


def test_average_precision_of_a_known_ranking():
    found = ranking.hits(np.array([[0.9, 0], [0.8, 0], [0, 0.7]]), 0.5)
    table = ranking.rows(np.array([0.9, 0.8, 0.7]), found[:, None], truths=4)
    assert (ranking.average_precision(table), ranking.average_recall(table)) == pytest.approx(((1 + 2 / 3) / 4, 0.5))


def test_imfrcnn_has_resnet_101s_blocks_and_three_dilated_convolutions():
    layers = imfrcnn.build().get_layer("detector").trunk.layers
    dilated = [layer.name for layer in layers if getattr(layer, "dilation_rate", None) == (2, 2)]
    assert dilated == ["layer2.0.conv2", "layer2.1.conv2", "layer3.0.conv2"]
    assert sum(layer.name.endswith(".conv3") for layer in layers) == 3 + 4 + 23
