"""Writes today's format of the records to `fixtures/`, from simulated cases. Run it once for each new format.

Between them the cases hold every kind of edit and of proposal. What they measured goes in a JSON file beside them.
"""

import json
from dataclasses import asdict, replace
from datetime import date

import numpy as np

from echoslide.core.contour.fit import as_hints
from echoslide.core.histology import edits as histology
from echoslide.core.imaging import geometry
from echoslide.core.imaging.scale import Region
from echoslide.core.imaging.scan import Scale
from echoslide.core.ovary import edits as ovary
from echoslide.core.ovary.case import OVARIES, VIEWS, Picture
from echoslide.core.records import backup, cases, clinic, deliveries, drafts, engines, microscopes
from echoslide.core.records.key import Key
from echoslide.core.records.open_case import OpenCase
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import REVISION, Store
from echoslide.core.reports.tools import report_of
from echoslide.core.review import edits as common
from echoslide.core.review import follow_up
from echoslide.core.review.decisions import now
from echoslide.core.review.patient import Patient
from echoslide.core.thyroid import edits as thyroid

from .. import examples
from .stored import ADMINISTRATOR, FIRST, FIXTURES, SECOND, noted

PATIENT = Patient("Simulated person")


def each_decided(case, *edits):
    for edit in edits:
        case = case.decided(edit, by=FIRST.name)
    return case


def with_sweep(case):
    """Of small frames, and of few, to keep the file small."""
    case = case.added(Picture.read(examples.small_sweep()), FIRST.name)
    sweep = case.sweeps[3]
    first, second, *_ = (each for each in sweep.follicles if len(each.sections) > 1)
    here, there = ((max(each.sections), each.sections[max(each.sections)].mean(axis=0)) for each in (first, second))
    return each_decided(
        case,
        case.set_ovary(3, OVARIES[0]),
        *sweep.clicked(here[0], sweep.ovaries[here[0]][0]),
        sweep.resized(*here, first.sections[here[0]] + 1),
        sweep.split(*here),
        sweep.joined(here, there),
        *sweep.clicked(*there),
        sweep.confirm(),
    )


def ovary_case():
    case = examples.ovary()
    picture = case.pictures[1]
    case = each_decided(case, picture.set_seeds(as_hints(geometry.resample(case.sections[1].outline, 6))))
    case = each_decided(case, *case.follicle_clicked(case.pictures[1], case.sections[1].follicles[0].centre))
    case = case.added(Picture.read(examples.ovary_scan()), FIRST.name)
    kept = case.sections[1].follicles[0].outline
    case = each_decided(
        case, case.resize_follicle(case.pictures[1], 0, kept, kept + (1, 0)), *case.tap(case.pictures[2], kept[0])
    )
    return each_decided(
        with_sweep(case),
        ovary.SetCalipers(1, 0, case.sections[1].calipers + 1),
        ovary.NameSides("left"),
        case.exclude_mass(OVARIES[0]),
        ovary.KeepConclusion("polycystic", ("A reason",)),
        ovary.SetView(2, VIEWS[2]),
        *case.judge_mass(case.pictures[2], True),
        case.confirm_sizes(case.pictures[1]),
        ovary.SetWholeCount(OVARIES[0], 21),
        ovary.SetYearsSinceMenarche(12.5),
        ovary.ChooseGuideline("rotterdam"),
    )


def histology_case():
    case = examples.histology().added(examples.field_scan(6), FIRST.name).decided(common.RemovePicture(2))
    return each_decided(
        case,
        case.judge(case.pictures[1], np.array([15.0, 15.0]), True),
        histology.ChooseDetector("imfrcnn"),
        histology.ChooseDetector("fast"),
        histology.SetThreshold("fast", 0.6),
        histology.SetGradePart("tubules", 2),
        histology.ReportTissueScore(1, 0.5, "uncertain"),
        case.confirm_scale(case.pictures[1]),
        histology.RejectWithTheRest(**vars(case.judge(case.pictures[1], np.array([300.0, 15.0]), False))),
        *case.move_square(case.pictures[1], (0, 0, 400, 400)),
        histology.JudgeOverlap((1,), False),
        case.confirm_invasive(True),
    )


def thyroid_case():
    case = examples.thyroid()
    still = case.pictures[1].still
    corner = still.pixels[:64, :64]
    regions = tuple(Region((32 * n, 0, 32 * n + 32, 64), Scale.square(0.1 * (n + 1), "DICOM")) for n in (0, 1))
    frames = [corner, corner[::-1]]
    clip = replace(still, pixels=corner, frame_count=2, frames=lambda first: iter(frames[first:]), regions=regions)
    case = each_decided(case.added(clip, FIRST.name), common.ChooseFrame(2, 1), common.ChoosePane(2, "left"))
    return each_decided(
        case,
        case.pictures[2].set_seeds(as_hints(np.array([[9.0, 9], [9.2, 9], [9.4, 9]]))),
        common.RemovePicture(2),
        case.pictures[1].set_scale(Scale.square(0.11, "a typed value")),
        thyroid.SetPlane(1, "transverse"),
        thyroid.ChooseEdgeMap(1, "gvf"),
        thyroid.CarryOutline(1, 0, None, case.pictures[1].seeds, 3),
        thyroid.OutlineNodule(1, 0, None, tuple(as_hints(np.array([[190.0, 150], [240, 150], [215, 190]]))), 1),
        thyroid.LocateNodule(1, "isthmus"),
        thyroid.MoveCaliper(1, 0, None, (215, 178), "width", np.array([[130.0, 170], [290, 170]])),
        thyroid.MeasureIsthmus(1, 0, None, np.array([[330.0, 90], [330, 120]])),
    )


def signed(case):
    shared = common.SetPatient(PATIENT), common.SetExamDate(date(2026, 3, 1)), common.Redact(1, (0, 0, 9, 9), True)
    earlier = follow_up.Earlier("0" * 12, 1, date(2025, 3, 1), True, tuple(report_of(case).parts))
    compared = follow_up.CompareWith(follow_up.mark_of(PATIENT), earlier), follow_up.PairNodule(1, earlier.case_id, 1)
    case = noted(each_decided(case, *shared, *compared), "A note")
    return case.undone(FIRST.name).redone(FIRST.name).signed(FIRST.name)


def told(case):
    return {"digest": case.digest, "measurements": [asdict(measurement) for measurement in case.measurements()]}


if __name__ == "__main__":
    path, said = FIXTURES / f"{REVISION}.backup", {}
    store = Store(engines.single(lambda: engines.connect(":memory:")), lambda new: Key(bytes(32)))
    Registry(store).enrol(PATIENT, [examples.thyroid().lobes[1].captured()], True, FIRST, None)
    microscopes.calibrate(store, "Room 2", 0.21)
    for make in (ovary_case, histology_case, thyroid_case):
        case = signed(make())
        said[(listing := cases.save(store, case, FIRST)).id] = told(case)
    clinic.set_heading(store, "A clinic", ADMINISTRATOR)
    deliveries.record(store, listing.id, deliveries.Delivery(1, "ARCHIVE@127.0.0.1:104", now(), FIRST.name), FIRST)
    opened = OpenCase.of_saved(store, SECOND, listing.id)
    opened.change(lambda case: noted(case, "Not saved"))
    opened.keep_draft()
    assert drafts.search(store, SECOND)
    backup.backup(store, path, ADMINISTRATOR)
    content = {"cases": said, "draft": opened.draft.id}
    path.with_suffix(".json").write_text(json.dumps(content) + "\n", encoding="utf-8")
