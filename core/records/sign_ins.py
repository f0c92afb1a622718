"""Which sign-ins have ended. They are in the records, so that signing out holds for every tab and every server."""

import time
from dataclasses import dataclass

import sqlalchemy as sa

from . import audit
from .store import Store
from .tables import sign_ins
from .users import User


@dataclass(frozen=True)
class SignIn:
    identity: str  # differs from one sign-in to the next
    account: str
    expires: int  # seconds since 1970
    refusal: str | None = None  # why this account is not let in


def has_ended(store: Store, sign_in: SignIn) -> bool:
    """One that is seen for the first time goes into the audit trail."""
    with store.reading() as connection:
        ended = _ended(store, connection, sign_in)
    if ended is None:
        with store.transaction() as connection:
            ended = _entered(store, connection, sign_in)
    return ended


def end(store: Store, sign_in: SignIn) -> None:
    with store.transaction() as connection:
        if not _entered(store, connection, sign_in):
            connection.execute(sign_ins.update().where(_row(store, sign_in)).values(ended=True))
            audit.record(store, connection, User(sign_in.account), "signed out")


def _row(store: Store, sign_in: SignIn) -> sa.ColumnElement[bool]:
    return sign_ins.c.tag == store.key.tag(sign_in.identity)


def _ended(store: Store, connection: sa.Connection, sign_in: SignIn) -> bool | None:
    return connection.scalar(sa.select(sign_ins.c.ended).where(_row(store, sign_in)))


def _entered(store: Store, connection: sa.Connection, sign_in: SignIn) -> bool:
    """Enter it if it is new. Gives whether it has ended."""
    if (ended := _ended(store, connection, sign_in)) is not None:
        return ended
    connection.execute(sign_ins.delete().where(sign_ins.c.expires < time.time()))
    connection.execute(
        sign_ins.insert().values(tag=store.key.tag(sign_in.identity), ended=False, expires=sign_in.expires)
    )
    action = "was refused" if sign_in.refusal else "signed in"
    audit.record(store, connection, User(sign_in.account), action, what=sign_in.refusal or "")
    return False
