"""The commands on saved records."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import EchoslideError
from .answers import Answer, print_rows
from .options import AsJson, Formats, Hide, Named

if TYPE_CHECKING:
    from ..records.listings import Listing
    from ..records.store import Store
    from ..records.users import User

CaseId = Annotated[str, typer.Argument(help="From `echoslide cases`.")]


def opened() -> tuple["Store", "User"]:
    from ..records.store import Store
    from ..records.users import User

    return Store.at(), User.local()


def people(as_json: AsJson = False) -> None:
    """List the enrolled scans."""
    from ..records.registry import Registry

    entries = Registry(opened()[0]).snapshot().entries
    rows = [{"person": e.person, **dataclasses.asdict(e.view), **e.consent} for e in entries]
    print_rows(rows, as_json, ("person", "side", "plane", "at", "recorded_by"))


def forget(person: str, as_json: AsJson = False) -> None:
    """Erase a person, with their templates, cases, drafts and images."""
    from ..records.erasure import forget

    store, user = opened()
    erased = forget(store, person, user)
    print_rows([{"person": person} | erased], as_json, ("person", *erased))


def cases(
    words: Annotated[list[str] | None, typer.Argument(help="To search for.")] = None, as_json: AsJson = False
) -> None:
    """List or search the saved cases."""
    from ..records.cases import search

    rows = [_listed(found) for found in search(opened()[0], " ".join(words or ()))]
    print_rows(rows, as_json, ("id", "tool", "person", "headline", "saved_at", "saved_by"))


def revisions(case: CaseId, as_json: AsJson = False) -> None:
    """List a saved case's revisions, newest first."""
    from ..records.cases import history

    if not (rows := [_listed(found) for found in history(opened()[0], case)]):
        raise EchoslideError("There is no such case. It may have been deleted.")
    print_rows(rows, as_json, ("revision", "person", "headline", "signed_by", "saved_at", "saved_by"))


def _listed(listing: "Listing") -> Answer:
    plain = {name: value for name, value in vars(listing).items() if name not in ("patient", "summary")}
    return plain | {"person": listing.patient.label} | vars(listing.summary)


def export(
    case: CaseId,
    folder: Annotated[Path, typer.Argument(file_okay=False)],
    formats: Formats = "pdf",
    named: Named = False,
    hide: Hide = "",
    revision: Annotated[int | None, typer.Option(min=1, show_default="the latest")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a saved case's report and other files."""
    from ..records.cases import reopen
    from .exports import Exporter

    store, user = opened()
    out, saved = Exporter(folder, formats, named, hide), reopen(store, case, user, revision)
    written = out.write(saved.case)
    print(json.dumps({"id": case} | written) if as_json else "\n".join(written["exports"]))


def delete(
    case: CaseId,
    revision: Annotated[int | None, typer.Option(min=1, help="Only if this is still its latest revision.")] = None,
) -> None:
    """Delete a saved case, with all of its revisions and images."""
    from ..records.cases import Target, delete, latest_revision

    store, user = opened()
    delete(store, Target(case, revision or latest_revision(store, case) or 0), user)
    print(f"Deleted {case}.")


def audit(as_json: AsJson = False) -> None:
    """Who enrolled, searched, opened, exported and erased what, newest first."""
    from ..records.audit import trail

    print_rows(trail(*opened()), as_json, ("at", "by", "action", "person", "what"))


def backup(file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Copy all records to one encrypted file. The key is not in it."""
    from ..records.backup import KEY_ADVICE, backup

    store, user = opened()
    backup(store, file, user)
    print(f"Wrote {file}. {KEY_ADVICE}")


def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Fill empty records from a backup. Put its key in place first."""
    from ..records.backup import restore
    from ..records.users import User

    restore(file, User.local())
    print(f"Restored {file}.")
