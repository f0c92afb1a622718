"""The rows of enrolled scans: written, read into a snapshot, and measured again when the features change."""

import contextlib
import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from ..imaging.io.pictures import png, read_picture
from ..thyroid.gallery import Gallery
from ..thyroid.lobe import Lobe
from ..thyroid.template import FEATURE_VERSION, Acquisition, Capture, Template
from ..thyroid.windows import FEATURES
from . import codec, patients
from .key import Damaged
from .store import Store
from .tables import people, state, templates


@dataclass(frozen=True)
class Entry:
    """One enrolled scan."""

    number: int  # which is never given to another
    person: str  # the label of their record
    key: str
    view: Acquisition
    consent: dict[str, str]  # "at" and "recorded_by"

    @property
    def name(self) -> str:
        return f"scan-{self.number}"


@dataclass(frozen=True)
class Snapshot:
    changes: int
    entries: list[Entry]
    gallery: Gallery  # in the order of `entries`
    damaged: dict[int, str]  # the scans that are left out, each by its number, with whose it is


def changes(connection: sa.Connection) -> int:
    return int(connection.execute(sa.select(state.c.changes)).scalar_one())


def count_a_change(connection: sa.Connection) -> int:
    """Gives the new count. It is above every scan's number, so it serves as one that has never been used."""
    count = max(changes(connection), connection.scalar(sa.select(sa.func.max(templates.c.id))) or 0) + 1
    connection.execute(state.update().values(changes=count))
    return count


def columns(store: Store, capture: Capture, consent: dict[str, str]) -> dict[str, Any]:
    """All of a row but its number and its person."""
    lobe, template = capture
    record = _features(template) | {
        "view": dataclasses.asdict(template.view),
        "digest": template.digest,
        "outline": lobe.outline.tolist(),
        "consent": consent,
    }
    picture = store.key.seal(png(lobe.pixels))
    return {"feature_version": FEATURE_VERSION, "sealed": store.seal(record), "sealed_lobe": picture}


def lobe(store: Store, row: sa.Row[Any]) -> Lobe:
    pixels = read_picture("lobe", store.key.open(row.sealed_lobe)).pixels
    return Lobe.cut(pixels, np.array(store.unseal(row.sealed)["outline"]))


def read(store: Store, connection: sa.Connection) -> Snapshot:
    entries, found, damaged = [], [], {}
    wanted = (templates.c.id, templates.c.sealed, _outdated(), people.c.tag, people.c.sealed)
    query = sa.select(*wanted).select_from(templates.join(people)).order_by(templates.c.id)
    for number, sealed, outdated, key, details in connection.execute(query):
        person = patients.from_row(store, key, details).patient.label
        try:
            record = store.unseal(sealed)
        except Damaged:
            record = None
        if record is None or outdated:  # only damage keeps one from being measured again
            damaged[number] = person
            continue
        view, windows = Acquisition(**record["view"]), np.array(record["windows"]).reshape(-1, len(FEATURES))
        entries.append(Entry(number, person, key, view, record["consent"]))
        found.append(Template(codec.decode(record["signature"], np.ndarray), windows, view, record["digest"]))
    return Snapshot(changes(connection), entries, Gallery([entry.person for entry in entries], found), damaged)


def any_outdated(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(templates.c.id).where(_outdated()).limit(1)) is not None


def rebuild_outdated(store: Store, connection: sa.Connection) -> None:
    """Features of another version cannot be compared with today's, so they are measured again from the lobe."""
    for row in connection.execute(sa.select(templates).where(_outdated())).all():
        with contextlib.suppress(Damaged):
            record = store.unseal(row.sealed) | _features(Template.of(lobe(store, row), Acquisition(), ""))
            rebuilt = {"sealed": store.seal(record), "feature_version": FEATURE_VERSION}
            connection.execute(templates.update().where(templates.c.id == row.id).values(rebuilt))


def _outdated() -> sa.ColumnElement[bool]:
    return templates.c.feature_version != FEATURE_VERSION


def _features(template: Template) -> dict[str, Any]:
    return {"signature": codec.encode(template.signature), "windows": template.windows.tolist()}
