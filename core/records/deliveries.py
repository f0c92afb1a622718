"""Each attempt to send a saved case's report to an archive, and what the archive said."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from . import audit, codec
from .store import Store
from .tables import cases, deliveries
from .users import User


@dataclass(frozen=True)
class Delivery:
    revision: int
    destination: str
    at: str
    by: str
    error: str = ""  # empty only if the archive has said that it stored every file
    warning: str = ""


def record(store: Store, case_id: str, delivery: Delivery, by: User) -> None:
    with store.transaction() as connection:
        case = connection.execute(sa.select(cases.c.person).where(cases.c.id == case_id)).first()
        if case:  # or it has been deleted meanwhile
            number = connection.scalar(sa.select(sa.func.count()).where(deliveries.c.case == case_id))
            row = {"case": case_id, "number": number, "sealed": store.seal(codec.encode(delivery))}
            connection.execute(deliveries.insert().values(row))
        action = "could not send a report" if delivery.error else "sent a report"
        what = f"{case_id}, revision {delivery.revision}, to {delivery.destination}"
        audit.record(store, connection, by, action, case.person if case else None, what)


def of_cases(store: Store, case_ids: Collection[str]) -> dict[str, list[Delivery]]:
    """Oldest first."""
    found: dict[str, list[Delivery]] = {case_id: [] for case_id in case_ids}
    query = sa.select(deliveries).where(deliveries.c.case.in_(case_ids)).order_by(deliveries.c.number)
    with store.reading() as connection:
        for row in connection.execute(query):
            if store.key.opens(row.sealed):
                found[row.case].append(codec.decode(store.unseal(row.sealed), Delivery))
    return found


def outcomes(attempts: list[Delivery], revision: int) -> dict[str, Delivery]:
    """By destination: the delivery that stored this revision or, failing that, the last attempt at any."""
    last = {each.destination: each for each in attempts}
    return last | {each.destination: each for each in attempts if each.revision == revision and not each.error}
