"""Each feature as a function and as a command, on a usual input and on one with ten times the pixels."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from echoslide.core.contour.fit import as_hints
from echoslide.core.histology.detect import detect
from echoslide.core.histology.opinion import opinion
from echoslide.core.imaging.read import read_file
from echoslide.core.imaging.scan import Scale
from echoslide.core.ovary.case import Case, Picture
from echoslide.core.pacs import send
from echoslide.core.pacs.addresses import OWN_TITLE, Destination
from echoslide.core.pacs.receive import listening
from echoslide.core.records import cases
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.core.reports.export import export
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.thyroid.gallery import Gallery
from echoslide.core.thyroid.identify import identify
from echoslide.core.thyroid.scans import Outlined
from tests.imaging.test_reading import dicom
from tests.pacs.nodes import HEADER, dataset

from . import clock, inputs


def _row(title: str, function: Callable[[], object], *command: object) -> list[str]:
    row = [title, clock.text(clock.median(lambda _: function(), range(4))), "", ""]
    if command:
        seconds, megabytes = min(clock.command(*command) for _ in range(2))
        row[2:] = clock.text(seconds), f"{megabytes:.0f} MB"
    return row


def _rows(given: inputs.Sized, people: int, scratch: Path) -> clock.Rows:
    ovary, field, store, user = given.ovary, given.field, Store.at(), User.local()
    scale, typed = Scale.square(inputs.UM_PER_PX / 1000, ""), " ".join(f"{x},{y}" for x, y in given.clicks)

    def outlined() -> Outlined:
        return ThyroidCase.of(read_file(given.neck), as_hints(given.clicks)).lobes[1]

    yield _row("Read", lambda: read_file(field), "inspect", field)
    yield _row("PCOS still", lambda: Picture.read(read_file(ovary)), "pcos", ovary)
    yield _row("PCOS sweep", lambda: Picture.read(read_file(given.sweep)), "pcos", given.sweep)
    yield _row(
        "Mitoses", lambda: detect(read_file(field).scaled(scale)), "mitosis", field, "--um-per-px", inputs.UM_PER_PX
    )
    yield _row("Tissue score", lambda: opinion(read_file(field)), "tissue", field)
    yield _row("Contour", lambda: outlined().outline, "contour", given.neck, "--clicks", typed)
    yield _row("Template", lambda: outlined().captured(), "identify", given.neck, "--clicks", typed)
    case = Case().with_picture(Picture.read(read_file(ovary)))
    yield _row("PDF", lambda: export(report_of(case), Chart(), "pdf"), "pcos", ovary, "--export", scratch)
    scanned = dicom(case.pictures[1].still.grey, **HEADER)
    (scratch / "IM1").write_bytes(scanned)
    filed = report_of(Case().with_picture(Picture.read(read_file(scratch / "IM1"))))
    sr = functools.partial(export, filed, Chart(), "sr")
    yield _row("Structured Report", sr, "pcos", scratch / "IM1", "--export", scratch, "--formats", "sr")
    with listening("127.0.0.1", 0) as port:
        receiving = functools.partial(send.store, Destination(OWN_TITLE, "127.0.0.1", port), dataset(scanned))
        yield _row(
            "Send a scan, and receive it", receiving, "send", scratch / "IM1", "--to", f"{OWN_TITLE}@127.0.0.1:{port}"
        )
    yield _row("Save and reopen", lambda: cases.reopen(store, cases.save(store, case, user).id, user))
    probe = outlined().captured()[1]
    noise = np.random.default_rng(0).normal(0, 0.2, (people, len(probe.signature)))
    gallery = Gallery(list(map(str, range(people))), [replace(probe, signature=probe.signature + n) for n in noise])
    yield _row("Search of made-up templates", lambda: identify(gallery, [probe]))


def measure(data: Path, scratch: Path) -> clock.Rows:
    yield ["Feature, with decoding", "Function", "10x", "Command, with start-up", "10x", "Its peak memory", "10x"]
    usual, large = (list(_rows(inputs.sized(data, scratch, times), 1000 * times, scratch)) for times in (1, 10))
    for (title, *small), (_, *big) in zip(usual, large, strict=True):
        yield [title, *(cell for pair in zip(small, big, strict=True) for cell in pair)]
