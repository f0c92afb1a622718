"""Saved calibrations: the scale of a microscope, camera and objective, by a name of the user's."""

import sqlalchemy as sa

from ..errors import EchoslideError
from .store import Store
from .tables import microscopes


def calibrations(store: Store) -> dict[str, float]:
    """µm per pixel, by name. A damaged one is left out, and calibrating again replaces it."""
    with store.reading() as connection:
        rows = connection.scalars(sa.select(microscopes.c.sealed)).all()
    return dict(sorted(store.unseal(row) for row in rows if store.key.opens(row)))


def calibrate(store: Store, name: str, um_per_px: float) -> None:
    """Under a name that is taken, it replaces the earlier one."""
    if not (name := " ".join(name.split())):
        raise EchoslideError("Give the calibration a name, such as 'Room 2, 40x'.")
    with store.transaction() as connection:
        connection.execute(microscopes.delete().where(microscopes.c.tag == store.key.tag(name)))
        connection.execute(microscopes.insert().values(tag=store.key.tag(name), sealed=store.seal([name, um_per_px])))
