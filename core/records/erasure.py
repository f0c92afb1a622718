"""Erasing all that is held on one person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import EchoslideError
from ..review.patient import Patient, tidy
from . import audit, cases, drafts, inbox, inventory, patients, remains, tables, tombstones
from .inventory import Inventory, Person
from .store import Store
from .tombstones import Tombstone
from .users import User


@dataclass(frozen=True)
class Lookalike:
    """Someone else in the records, who may be the person to be erased."""

    person: Person
    why: str
    likely: bool  # the names are alike, and no id or birth date says otherwise

    def __str__(self) -> str:
        return f"{self.person.patient.label} ({self.why})"


class Undecided(EchoslideError):
    def __init__(self, lookalikes: Sequence[Lookalike]) -> None:
        super().__init__(f"Nothing was erased, since these may be the same person: {'; '.join(map(str, lookalikes))}.")


def everyone(store: Store, by: User) -> list[Person]:
    """Who can be erased."""
    audit.require_administrator(store, by, "erase a person")
    with store.reading() as connection:
        return inventory.people(store, connection)


def lookalikes(store: Store, patient: Patient, by: User) -> list[Lookalike]:
    audit.require_administrator(store, by, "erase a person")
    with store.reading() as connection:
        held = Inventory(store, connection)
        return _lookalikes(held, _meant(held, patient))


def forget(store: Store, who: Patient | str, by: User, also: bool | Mapping[str, bool] | None = None) -> dict[str, int]:
    """With their templates, drafts, received studies and all revisions of their cases. Gives how many of each.

    Text is an id or a name, as a command gives it. `also` says whether their lookalikes go too: all, none, or each by
    its handle. If it leaves one open, nothing is erased.
    """
    audit.require_administrator(store, by, "erase a person")
    with store.erasing() as connection:
        held = Inventory(store, connection)
        person = _meant(held, who)
        erased = [person, *_chosen(_lookalikes(held, person), also)]
        keys = [each.key for each in erased if each.key]
        tombstone, saved, unsaved = _sweep(store, held, erased, keys)
        received = [study for study, traces in held.studies().items() if tombstone.takes(store.key, traces)]
        if not (keys or saved or unsaved or received):
            raise patients.Unknown
        counts = {
            "scans_erased": connection.execute(
                tables.templates.delete().where(tables.templates.c.person.in_(keys))
            ).rowcount,
            "cases_erased": cases.remove(connection, tables.cases.c.id.in_(saved)),
            "drafts_erased": drafts.remove(connection, tables.drafts.c.id.in_(unsaved)),
            "studies_erased": inbox.remove(connection, tables.inbox.c.id.in_(received)),
        }
        # Earlier revisions of a case that has since been moved to someone else.
        connection.execute(tables.revisions.delete().where(tables.revisions.c.person.in_(keys)))
        connection.execute(tables.people.delete().where(tables.people.c.tag.in_(keys)))
        connection.execute(tables.state.update().values(changes=tables.state.c.changes + 1))
        remains.remove(store, connection, tombstone)
        tombstones.remove_expired(connection)
        tombstones.lay(store, connection, tombstone)
        for each in erased:
            audit.record(store, connection, by, "erased a person", each.key)
    return counts


def _meant(held: Inventory, who: Patient | str) -> Person:
    if isinstance(who, Patient):
        same = [person for person in held.people if person.patient.is_same(who)]
        return same[0] if same else Person(who)
    # A draft may hold her name with the id not yet typed, and that must not make her name ambiguous.
    for group in ([person for person in held.people if person.key], held.people):
        if found := patients.one_called(who, [person.patient for person in group]):
            return next(person for person in group if person.patient is found)
        if len(damaged := held.damaged_under(tidy(who), tidy(who))) == 1:
            return damaged[0]
    raise patients.Unknown


def _lookalikes(held: Inventory, person: Person) -> list[Lookalike]:
    patient, pictures, found = person.patient, held.pictures(), []
    holders, damaged = held.holders_of_scans(patient), held.damaged_under(patient.name, patient.id)
    for other in held.people:
        if other.handle == person.handle:
            continue
        # A scan can get into the wrong case, so that alone is no reason to think that two names are one person's.
        likely = not other.patient.told_apart_from(patient) and other.patient.shares_a_name_with(patient)
        where = "" if other.key else ", only in drafts or the inbox"
        if other in damaged:
            found.append(Lookalike(other, "it had that name or id", False))
        elif other.patient.resembles(patient):
            found.append(Lookalike(other, f"a like name{where}", True))
        elif pictures[other.handle] & pictures[person.handle]:
            found.append(Lookalike(other, f"the same picture{where}", likely))
        elif other.handle in holders:
            found.append(Lookalike(other, f"a scan with their DICOM header{where}", likely))
    return found


def _chosen(found: list[Lookalike], also: bool | Mapping[str, bool] | None) -> list[Person]:
    answers = {each.person.handle: also for each in found} if isinstance(also, bool) else also or {}
    if undecided := [each for each in found if each.person.handle not in answers]:
        raise Undecided(undecided)
    return [each.person for each in found if answers[each.person.handle]]


def _sweep(
    store: Store, held: Inventory, erased: list[Person], keys: list[str]
) -> tuple[Tombstone, set[str], set[str]]:
    """Their tombstone, and the ids of the cases and of the drafts that it takes."""
    pictures, saved = held.pictures(), held.cases_of(keys)
    spellings = [patient for person in erased for patient in held.spellings(person)]
    tombstone = Tombstone.of(store.key, spellings, [], (tag for person in erased for tag in pictures[person.handle]))
    saved |= {case_id for case_id, traces in held.unnamed_cases().items() if tombstone.takes(store.key, traces)}
    spared = {case_id for case_id, patient in held.latest_details() if tombstone.is_of(store.key, patient)} - saved
    tombstone = replace(tombstone, ids=frozenset(saved), spared=frozenset(spared))
    unsaved = {draft_id for draft_id, traces in held.drafts().items() if tombstone.takes(store.key, traces)}
    return replace(tombstone, ids=frozenset(saved | unsaved)), saved, unsaved
