import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.histology.case import HistologyCase
from echoslide.core.histology.detection.closeup import SCREEN
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import read_picture
from echoslide.core.ovary.case import Case, Picture
from echoslide.core.ovary.edits import SetWholeCount
from echoslide.core.records import audit, cases, tables
from echoslide.core.records.store import Store
from echoslide.core.reports.export import export, formats
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.review.patient import Patient
from echoslide.core.samples import demo
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.training.datasets import closeups, data, fields, follicles, regions

from .. import examples
from ..examples import real
from ..records.stored import ADMINISTRATOR, FIRST, named


def one_of_five():
    """With the weakest of its five mitoses accepted, and the rest undecided."""
    case = HistologyCase().added(replace(demo.field_scan("x", 5), simulated=False))
    return case.decided(case.judge(case.pictures[1], case.fields[1].mitoses()[-1].centre, True))


def unpacked(case, folder, without=""):
    with zipfile.ZipFile(io.BytesIO(export(report_of(case), Chart(), "training").content)) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if not name.endswith(without or "?")])


@pytest.mark.parametrize("without", ["boxes.csv", "coco.json"])
def test_undecided_figures_are_neither_labels_nor_negatives(tmp_path, without):
    case = one_of_five()
    unpacked(case, tmp_path, without)
    (field,) = fields.load(tmp_path, "train")
    undecided = np.array([figure.centre for figure in case.fields[1].mitoses() if figure.accepted is None])
    assert (len(field.mitoses), len(undecided), field.complete, field.whole) == (1, 4, False, False)
    assert not field.unmarked(undecided).any()
    assert not any(field.near(alarm.point[None], undecided)[0] for alarm in fields.alarms([field]))


def test_a_rejected_figure_is_a_lookalike_and_an_area_is_the_masks(tmp_path):
    unpacked(case := real(examples.histology()), tmp_path)
    (field,) = fields.load(tmp_path, "train")
    assert (field.um_per_px, len(field.mitoses), len(field.lookalikes)) == (0.25, 1, 1)
    first = json.loads(next(tmp_path.rglob("coco.json")).read_bytes())["annotations"][0]
    mask = geometry.fill(case.fields[1].figures[0].outline, case.pictures[1].still.shape[:2])
    assert first["area"] == pytest.approx(mask.sum(), rel=0.1)
    assert first["area"] < 0.85 * first["bbox"][2] * first["bbox"][3]


def test_nothing_that_nobody_vouched_for_is_offered():
    for case in (HistologyCase().added(examples.field_scan()), examples.ovary(), examples.thyroid()):
        assert "training" not in formats(report_of(real(case)))
    assert "training" not in formats(report_of(examples.histology()))  # which is simulated


def test_outlines_that_her_own_numbers_overrule_are_not_labels():
    ovary, lobe = real(Case().added(Picture.read(examples.ovary_scan(4)))), real(examples.thyroid())
    name, ends = next(iter(lobe.lobes[1].calipers.items()))
    for case, edit in ((ovary, SetWholeCount("First ovary", 30)), (lobe, lobe.lobes[1].with_caliper(name, ends + 9))):
        assert "training" in formats(report_of(case.signed("first")))
        assert "training" not in formats(report_of(case.decided(edit).signed("first")))


def test_a_set_is_blanked_even_where_other_exports_name_the_patient():
    pixels = examples.ovary_scan(4).pixels.copy()
    pixels[4:14, 4:60] = 255
    case = Case().added(Picture.read(replace(examples.ovary_scan(4), pixels=pixels, simulated=False))).signed("first")
    with zipfile.ZipFile(io.BytesIO(export(report_of(case), Chart(), "training", named=True).content)) as archive:
        (name,) = (name for name in archive.namelist() if "images/" in name)
        assert read_picture("", archive.read(name)).pixels[4:14, 4:60].max() == 0


def test_a_damaged_case_is_named_and_the_rest_are_exported(run, tmp_path):
    store = Store.at()
    broken, _ = (cases.save(store, one_of_five(), FIRST) for _ in range(2))
    with store.transaction() as connection:
        connection.execute(tables.images.update().where(tables.images.c.case == broken.id).values(sealed=bytes(40)))
    status, text = run("training-set", tmp_path / "sets.zip")
    assert (status, "1 of 2 cases" in text, broken.id in text) == (1, True, True)


def test_a_set_with_no_negatives_is_refused_in_words(tmp_path, monkeypatch):
    unpacked(one_of_five(), tmp_path)
    monkeypatch.setattr(fields, "alarms", lambda pool: [])
    with pytest.raises(EchoslideError, match="no negatives"):
        closeups.examples(SCREEN, tmp_path, "train")


def test_many_cases_of_all_three_tools_come_back_as_training_data(run, tmp_path):
    store, roe = Store.at(), Patient("Roe, Ruth", "R-17")
    ovaries = [Case().added(Picture.read(replace(examples.ovary_scan(n), simulated=False))) for n in (14, 4)]
    ovaries[0] = ovaries[0].decided(
        *ovaries[0].follicle_clicked(ovaries[0].pictures[1], ovaries[0].sections[1].follicles[0].centre)
    )
    own = examples.thyroid().pictures[1]
    lobe = ThyroidCase.of(replace(own.still, simulated=False), own.seeds)
    for case in (*ovaries, lobe, one_of_five()):
        cases.save(store, named(case, roe).signed("first"), FIRST)
    for left_out in (ovaries[1], examples.ovary().signed("first")):
        cases.save(store, left_out, FIRST)
    status, text = run("training-set", tmp_path / "sets.zip")
    assert (status, "4 of 6 cases" in text) == (0, True)
    assert not any(part in (tmp_path / "sets.zip").read_bytes() for part in (b"Ruth", b"R-17"))
    zipfile.ZipFile(tmp_path / "sets.zip").extractall(root := tmp_path / "data")
    labelled = follicles.labelled(root, "train")
    assert sorted(len(each.follicles) for _, each in labelled) == [4, 13]
    (gland,), (few,) = (regions.load(root, source, "train") for source in ("gland", "ovary"))
    assert geometry.outline_dice(gland.outline, lobe.lobes[1].outline.points, gland.grey.shape) > 0.98
    assert len({few.group, gland.group, fields.load(root, "train")[0].group, *(group for group, _ in labelled)}) == 1
    assert [len(table) for table in data.reviewed(root, "ovary", "test")] == [0]
    assert sum(entry["action"] == "exported" for entry in audit.trail(store, ADMINISTRATOR)) == 4
