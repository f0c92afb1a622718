"""A slide's finished blocks, kept so that an analysis goes on after a crash and a rerun skips what is done."""

import time
from collections.abc import Generator
from concurrent.futures import Executor

import sqlalchemy as sa

from ..histology.detect import Survey
from ..histology.detection.blocks import ANALYSIS_VERSION, Block, Examined
from ..imaging.io.slides import Slide
from ..imaging.scan import Box, Scale
from . import codec
from .store import Store
from .tables import blocks

KEPT_DAYS = 30


def _tag(store: Store, survey: Survey) -> str:
    return store.key.tag(f"{survey.picture.digest} {survey.method} {ANALYSIS_VERSION}")


def recall(store: Store, survey: Survey) -> None:
    with store.transaction() as connection:
        connection.execute(blocks.delete().where(blocks.c.day < _today() - KEPT_DAYS))
    with store.reading() as connection:
        rows = connection.scalars(sa.select(blocks.c.sealed).where(blocks.c.survey == _tag(store, survey))).all()
    survey.done.update(codec.decode(store.unseal(row), tuple[Block, Examined]) for row in rows if store.key.opens(row))


def remember(store: Store, slide: Slide, region: Slide) -> None:
    """Which part of a slide was last chosen, and at what scale."""
    _insert(store, store.key.tag(slide.digest), [region.box, region.scale])


def last_region(store: Store, slide: Slide) -> Slide | None:
    query = (
        sa.select(blocks.c.sealed).where(blocks.c.survey == store.key.tag(slide.digest)).order_by(blocks.c.id.desc())
    )
    with store.reading() as connection:
        if not (sealed := connection.scalar(query)) or not store.key.opens(sealed):
            return None
    box, scale = codec.decode(store.unseal(sealed), tuple[Box, Scale])
    return slide.within(box).scaled(scale)


def run(store: Store, survey: Survey, executor: Executor | None = None) -> Generator[Block, None, None]:
    """`Survey.run`, with each block saved as it finishes."""
    for block, examined in survey.run(executor):
        _insert(store, _tag(store, survey), [block, examined])
        yield block


def _insert(store: Store, tag: str, parts: list[object]) -> None:
    sealed = store.seal(codec.encode(parts))
    with store.transaction() as connection:
        connection.execute(blocks.insert().values(survey=tag, day=_today(), sealed=sealed))


def _today() -> int:
    return int(time.time() // 86400)
