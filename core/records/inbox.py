"""The studies that scanners have sent. Each file is kept as it came, encrypted, until its study expires."""

import contextlib
import functools
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import sqlalchemy as sa

from ..errors import EchoslideError
from ..imaging.io import limits
from ..imaging.io.sources import Source
from ..imaging.read import read_bytes
from ..imaging.scan import Scan
from ..review.patient import Patient
from ..review.study import Study, ToolName, someone_else, study_of
from ..settings import settings
from . import audit, codec, patients
from .key import Damaged
from .received import FileFacts, StudyFacts
from .store import Store
from .tables import inbox, inbox_files, inbox_parts
from .users import User

if TYPE_CHECKING:
    from .arrivals import Arrival

KEPT_DAYS = 30
_PART_BYTES = 16 * 2**20
_NOBODY = User("Echoslide")
_UNREADABLE = StudyFacts("", "", Patient(), None, "Damaged, and cannot be read", "", "", (), "")


@dataclass(frozen=True)
class ReceivedStudy:
    id: str
    facts: StudyFacts
    images: int
    changed: int  # seconds since 1970

    @property
    def tool(self) -> ToolName | None:
        """None where its pictures point to none, or to several."""
        return self.facts.tools[0] if len(self.facts.tools) == 1 else None

    @property
    def days_left(self) -> int:
        return KEPT_DAYS - int((time.time() - self.changed) // 86400)


def keep(store: Store, arrival: "Arrival") -> None:
    """Once this returns, the picture is on disk.

    One that was sent before takes its own place, so a corrected name holds. One that reuses a UID for other pixels is
    another picture.
    """
    facts, content = arrival.study, arrival.content
    study_id = store.key.tag(facts.key)
    tag = store.key.tag(f"{arrival.file.uid} {arrival.file.first_frame} {arrival.file.frames}")
    with store.transaction() as connection:
        _remove_expired(store, connection)
        before = connection.scalar(sa.select(inbox_files.c.study).where(inbox_files.c.tag == tag))
        _remove_files(connection, inbox_files.c.tag == tag)
        if before not in (None, study_id):
            remove(connection, (inbox.c.id == before) & ~sa.exists().where(inbox_files.c.study == before))
        _require_room(connection, study_id, len(content))
        _enter(store, connection, study_id, facts)
        sealed = {"sealed": _sealed(store, arrival.file), "sealed_thumbnail": store.key.seal(arrival.thumbnail)}
        connection.execute(
            inbox_files.insert().values(
                tag=tag, instance=store.key.tag(arrival.file.uid), study=study_id, size=len(content), **sealed
            )
        )
        for number, start in enumerate(range(0, len(content), _PART_BYTES)):
            part = store.key.seal(content[start : start + _PART_BYTES])
            connection.execute(inbox_parts.insert().values(file=tag, number=number, sealed=part))


def _require_room(connection: sa.Connection, study_id: str, size: int) -> None:
    totals = sa.select(sa.func.count(), sa.func.sum(inbox_files.c.size)).where(inbox_files.c.study == study_id)
    count, held = connection.execute(totals).one()
    if count >= limits.ARCHIVE_FILES or (held or 0) + size > limits.ARCHIVE_BYTES:
        raise EchoslideError(f"The study is over {limits.ARCHIVE_FILES} files or {limits.ARCHIVE_BYTES // 2**20} MB.")
    # SQLite writes it twice: to its log, and then to the records.
    if (
        connection.dialect.name == "sqlite"
        and 2 * size + limits.SPARE_DISK_BYTES > shutil.disk_usage(settings().home).free
    ):
        raise EchoslideError("The disk is full.")


def _enter(store: Store, connection: sa.Connection, study_id: str, facts: StudyFacts) -> None:
    """A scanner's spelling puts nobody on record, so the trail names the patient only if they are there already."""
    if sealed := connection.scalar(sa.select(inbox.c.sealed).where(inbox.c.id == study_id)):
        known = _facts(store, sealed)
        tools = tuple(sorted({*known.tools, *facts.tools}))
        _write(store, connection, study_id, replace(facts, tools=tools, opened_by=known.opened_by))
        return
    connection.execute(inbox.insert().values(id=study_id, changed=int(time.time()), sealed=_sealed(store, facts)))
    _note(store, connection, User(facts.sender), "sent a study to the inbox", study_id, facts.patient)


def studies(store: Store) -> list[ReceivedStudy]:
    """The one that was last added to comes first."""
    with store.reading() as connection:
        found = _studies(store, connection, ~_expired())
    return sorted(found, key=lambda study: (study.facts.received_at, study.id), reverse=True)


def fingerprint(store: Store) -> tuple[object, ...]:
    """Changes when the list does, and needs nothing decrypted."""
    of_files = sa.select(sa.func.count(), sa.func.sum(inbox_files.c.size))
    with store.reading() as connection:
        return (*connection.execute(of_files).one(), connection.scalar(sa.select(sa.func.sum(inbox.c.changed))))


def thumbnails(store: Store, study_id: str, most: int) -> list[bytes]:
    """JPEG, of some of its pictures."""
    query = sa.select(inbox_files.c.sealed_thumbnail).where(inbox_files.c.study == study_id).order_by(inbox_files.c.tag)
    with store.reading() as connection:
        return [store.key.open(each) for each in connection.scalars(query.limit(most)) if store.key.opens(each)]


def open_study(store: Store, study_id: str, by: User) -> list[Source]:
    """Its pictures, in the order in which they were taken. It is then kept for the full time again."""
    with store.transaction() as connection:
        if not (found := _studies(store, connection, (inbox.c.id == study_id) & ~_expired())):
            raise _gone()
        facts = found[0].facts
        _write(store, connection, study_id, replace(facts, opened_by=by.name))
        key = audit.key_for(store, connection, facts.patient)
        audit.record(store, connection, by, "opened a study from the inbox", key, study_id[:12])
        return list(_sources(store, connection, study_id).values())


def missing_from(store: Store, case: Study) -> dict[str, Source]:
    """By tag, the pictures of this case's studies that it has never held, such as those that came late."""
    scans = [original.scan for original in case.originals.values()]
    found: dict[str, Source] = {}
    for study in case.studies:
        with store.reading() as connection:
            found |= _sources(store, connection, store.key.tag(study), scans)
    return found


def _is(file: FileFacts, scan: Scan) -> bool:
    """A saved clip may not have kept its first frame."""
    alike = (file.uid, file.frames) == (scan.dicom.get("SOPInstanceUID"), scan.frame_count)
    return alike and (file.frames > 1 or file.first_frame == scan.digest)


def resent_as(store: Store, case: Study) -> Patient | None:
    """Whom the scanner now says that a picture of this case is of, if it has sent it again under someone else."""
    scans = [picture.original.scan for picture in case.pictures.values() if study_of(picture.original.scan.dicom)]
    if not scans:
        return None
    query = (
        sa.select(inbox_files.c.sealed, inbox.c.sealed)
        .join(inbox)
        .where(
            inbox_files.c.instance.in_([store.key.tag(scan.dicom["SOPInstanceUID"]) for scan in scans]),
            inbox.c.id.not_in([store.key.tag(study) for study in case.studies]),
        )
    )
    with store.reading() as connection:
        for file, study in connection.execute(query).all():
            patient = _facts(store, study).patient
            own = store.key.opens(file) and any(_is(_file(store, file), scan) for scan in scans)
            if own and someone_else(patient, case.patient):
                return patient
    return None


def _sources(store: Store, connection: sa.Connection, study_id: str, but: Sequence[Scan] = ()) -> dict[str, Source]:
    rows = connection.execute(sa.select(inbox_files.c.tag, inbox_files.c.sealed).where(inbox_files.c.study == study_id))
    lost = FileFacts("", 0, 0, "", "", 0)
    files = {tag: _file(store, sealed) if store.key.opens(sealed) else lost for tag, sealed in rows}
    in_order = sorted(files.items(), key=lambda each: (each[1].series_number, each[1].number, each[1].received_at))
    return {
        tag: Source(file.name, functools.partial(_read, store, tag, file.name))
        for tag, file in in_order
        if not any(_is(file, scan) for scan in but)
    }


def _read(store: Store, tag: str, name: str) -> Scan:
    query = sa.select(inbox_parts.c.sealed).where(inbox_parts.c.file == tag).order_by(inbox_parts.c.number)
    with store.reading() as connection:
        content = b"".join(map(store.key.open, connection.scalars(query.execution_options(yield_per=1))))
    if not content:
        raise _gone()
    return read_bytes(name, content)


def discard(store: Store, seen: ReceivedStudy, by: User) -> None:
    """Only if it holds no more than it did on screen."""
    with store.erasing() as connection:
        if [study.images for study in _studies(store, connection, inbox.c.id == seen.id)] != [seen.images]:
            raise EchoslideError("That study has changed or gone since it was listed, so nothing was discarded.")
        remove(connection, inbox.c.id == seen.id)
        _note(store, connection, by, "discarded a study from the inbox", seen.id, seen.facts.patient)


def remove_expired(store: Store) -> None:
    with store.transaction() as connection:
        _remove_expired(store, connection)


def _remove_expired(store: Store, connection: sa.Connection) -> None:
    for study in _studies(store, connection, _expired()):
        remove(connection, inbox.c.id == study.id)
        action = "let a study expire" + ("" if study.facts.opened_by else ", unopened")
        _note(store, connection, _NOBODY, action, study.id, study.facts.patient)


def remove(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    """Every row of the studies that meet a condition. Gives how many studies that was."""
    chosen = connection.scalars(sa.select(inbox.c.id).where(which)).all()
    _remove_files(connection, inbox_files.c.study.in_(chosen))
    return connection.execute(inbox.delete().where(inbox.c.id.in_(chosen))).rowcount


def _remove_files(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    connection.execute(inbox_parts.delete().where(inbox_parts.c.file.in_(sa.select(inbox_files.c.tag).where(which))))
    connection.execute(inbox_files.delete().where(which))


def patients_of(store: Store, connection: sa.Connection) -> dict[str, Patient]:
    """By study."""
    return {row.id: _facts(store, row.sealed).patient for row in connection.execute(sa.select(inbox))}


def digests(store: Store, connection: sa.Connection) -> Iterator[tuple[str, str]]:
    """Each picture's study, and the digest of its first frame."""
    for study_id, sealed in connection.execute(sa.select(inbox_files.c.study, inbox_files.c.sealed)).all():
        with contextlib.suppress(Damaged):
            yield study_id, _file(store, sealed).first_frame


def _studies(store: Store, connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[ReceivedStudy]:
    images = sa.select(sa.func.count()).where(inbox_files.c.study == inbox.c.id).scalar_subquery()
    rows = connection.execute(sa.select(inbox.c.id, inbox.c.sealed, images, inbox.c.changed).where(which))
    return [ReceivedStudy(own, _facts(store, sealed), count, changed) for own, sealed, count, changed in rows]


def _write(store: Store, connection: sa.Connection, study_id: str, facts: StudyFacts) -> None:
    connection.execute(
        inbox.update().where(inbox.c.id == study_id).values(changed=int(time.time()), sealed=_sealed(store, facts))
    )


def _note(store: Store, connection: sa.Connection, by: User, action: str, study_id: str, patient: Patient) -> None:
    record = patients.find(store, connection, patient)
    audit.record(store, connection, by, action, record.key if record else None, study_id[:12])


def _sealed(store: Store, facts: StudyFacts | FileFacts) -> bytes:
    return store.seal(codec.encode(facts))


def _facts(store: Store, sealed: bytes) -> StudyFacts:
    return codec.decode(store.unseal(sealed), StudyFacts) if store.key.opens(sealed) else _UNREADABLE


def _file(store: Store, sealed: bytes) -> FileFacts:
    return codec.decode(store.unseal(sealed), FileFacts)


def _expired() -> sa.ColumnElement[bool]:
    return inbox.c.changed < time.time() - KEPT_DAYS * 86400


def _gone() -> EchoslideError:
    return EchoslideError("That study is no longer in the inbox. Send it from the scanner again.")
