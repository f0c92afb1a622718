"""What other people's cases hold of someone who is erased: a name once typed, or a scan once added and taken out.

Their findings are not touched, and nor is a signature, unless it covered a comparison with a case that is erased.
Each decision keeps its place, so that undo and redo still line up.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import sqlalchemy as sa

from ..review.decisions import Decision, replay
from ..review.edits import AddPicture, DescribedCorrection, Edit, PictureEdit, RemovePicture, SetExamDate, SetPatient
from ..review.follow_up import CompareWith
from ..review.patient import Patient, dicom_date
from ..review.study import Study
from . import documents, tables
from .documents import Document
from .key import Key
from .store import Store
from .tombstones import Tombstone

_Case = TypeVar("_Case", bound=Study)
_Scans = Mapping[int, tuple[Mapping[str, str], list[str]]]  # by number: the DICOM header, and the frames' digests


def removed_from(case: _Case, key: Key, tombstone: Tombstone) -> _Case:
    """The very same case, if it holds nothing of them."""
    scans = {n: (own.scan.dicom, [still.digest for still in own.stills.values()]) for n, own in case.originals.items()}
    decisions, strays = _cleaned(case.decisions, scans, key, tombstone)
    if decisions == case.decisions:
        return case
    return replace(case, decisions=decisions, originals={n: o for n, o in case.originals.items() if n not in strays})


def remove(store: Store, connection: sa.Connection, tombstone: Tombstone) -> None:
    """From every revision and draft, with the pixels that none of a case's revisions then needs."""
    kinds = ((tables.revisions.c.case, tables.images), (tables.drafts.c.id, tables.draft_images))
    for owner, images in kinds:
        for case_id in connection.scalars(sa.select(owner).distinct()).all():
            unused = _remove_from_rows(store, connection, owner.table, owner == case_id, tombstone)
            if tags := [store.key.tag(digest) for digest in unused]:
                connection.execute(images.delete().where(images.c.case == case_id, images.c.tag.in_(tags)))


def _remove_from_rows(
    store: Store, connection: sa.Connection, table: sa.Table, rows: sa.ColumnElement[bool], tombstone: Tombstone
) -> set[str]:
    """Gives the digests that these rows no longer use."""
    dropped, kept = set(), []
    for *primary_key, sealed in connection.execute(sa.select(*table.primary_key, table.c.sealed).where(rows)).all():
        if not store.key.opens(sealed):
            continue
        document = store.unseal(sealed)
        if (cleaned := _cleaned_document(document, store.key, tombstone)) is not document:
            row = sa.tuple_(*table.primary_key) == tuple(primary_key)
            connection.execute(table.update().where(row).values(sealed=store.seal(cleaned)))
            dropped |= {digest for picture in document["pictures"] for digest in picture["stills"].values()}
        kept.append(cleaned)
    return {digest for digest in dropped if digest not in str(kept)}  # each format has its digests in another place


def _cleaned_document(document: Document, key: Key, tombstone: Tombstone) -> Document:
    if document.get("version") != documents.VERSION:  # format 0001 kept neither earlier names nor removed scans
        return document
    scans = {each["number"]: (each["dicom"], list(each["stills"].values())) for each in document["pictures"]}
    before = documents.decisions_of(document)
    decisions, strays = _cleaned(before, scans, key, tombstone)
    if decisions == before:
        return document
    pictures = [each for each in document["pictures"] if each["number"] not in strays]
    return documents.with_decisions(document, decisions) | {"pictures": pictures}


def _cleaned(
    decisions: Sequence[Decision], scans: _Scans, key: Key, tombstone: Tombstone
) -> tuple[tuple[Decision, ...], set[int]]:
    """The decisions, and the numbers of the scans that go. The case's own patient and its present pictures stay."""
    standing = [edit for decision in replay(decisions).standing for edit in decision.edits]
    own = [edit.patient for edit in standing if isinstance(edit, SetPatient)][-1:]
    added = [edit.picture for edit in standing if isinstance(edit, AddPicture)]
    present = set(added) - {edit.picture for edit in standing if isinstance(edit, RemovePicture)}
    strays = {number for number in scans.keys() - present if tombstone.owns_scan(key, *scans[number])}
    days = {number: dicom_date(header.get("StudyDate", "")) for number, (header, _) in scans.items()}
    typed_a_date = any(isinstance(edit, SetExamDate) for edit in standing)
    gave_the_date = None if typed_a_date else next((number for number in added if days[number]), None)

    def stand_in(edit: Edit) -> Edit:
        if isinstance(edit, SetPatient) and edit.patient not in own and tombstone.is_named_by(key, edit.patient):
            return SetPatient(Patient())
        if isinstance(edit, CompareWith) and edit.earlier and edit.earlier.case_id in tombstone.ids:
            return replace(edit, whose="", earlier=None)
        if not (isinstance(edit, PictureEdit) and edit.picture in strays):
            return edit
        if isinstance(edit, AddPicture) and edit.picture == gave_the_date:
            return SetExamDate(days[edit.picture])
        return DescribedCorrection("a step on a picture that has been erased")

    def cleaned(decision: Decision) -> Decision:
        edits = tuple(map(stand_in, decision.edits))
        return decision if edits == decision.edits else replace(decision, edits=edits)

    return tuple(map(cleaned, decisions)), strays
