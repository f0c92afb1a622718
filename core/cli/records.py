"""The commands on saved records."""

import dataclasses
import io
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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
    from ..records.registry import Registry, damaged_scans

    snapshot = Registry(opened()[0]).snapshot()
    rows = [{"scan": e.name, "person": e.person, **dataclasses.asdict(e.view), **e.consent} for e in snapshot.entries]
    print_rows(rows, as_json, ("scan", "person", "side", "plane", "at", "recorded_by"))
    _end_naming([damaged_scans(snapshot.damaged)] if snapshot.damaged else [])


def _end_naming(damaged: list[str]) -> None:
    """The work is done for all the rest, but a script must be able to tell."""
    from ..records.damage import notice

    if damaged:
        print(notice(damaged), file=sys.stderr)
        raise typer.Exit(1)


def forget(
    person: str,
    alike: Annotated[
        Literal["erase", "keep"] | None, typer.Option(help="What to do with others who may be the same person.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Erase a person, with their templates, cases, drafts, received studies and images."""
    from ..records.erasure import Undecided, forget

    store, user = opened()
    try:
        erased = forget(store, person, user, None if alike is None else alike == "erase")
    except Undecided as error:
        raise EchoslideError(f"{error} Add --alike erase or --alike keep, or choose among them in the app.") from error
    print_rows([{"person": person} | erased], as_json, ("person", *erased))


def cases(
    words: Annotated[list[str] | None, typer.Argument(help="To search for.")] = None,
    tool: Annotated[Literal["pcos", "histopathology", "thyroid"] | None, typer.Option()] = None,
    status: Annotated[Literal["signed", "unsigned"] | None, typer.Option()] = None,
    since: Annotated[str, typer.Option(help="Saved on or after this day, in UTC.", metavar="YYYY-MM-DD")] = "",
    until: Annotated[str, typer.Option(help="Saved on or before this day, in UTC.", metavar="YYYY-MM-DD")] = "",
    as_json: AsJson = False,
) -> None:
    """List or search the saved cases."""
    from ..records.search import Query, find
    from ..review.typed import parse_date

    query = Query(" ".join(words or ()), tool, status, parse_date(since), parse_date(until))
    found = find(opened()[0], query)
    print_rows(
        list(map(_listed, found.listings)), as_json, ("id", "tool", "person", "headline", "saved_at", "saved_by")
    )
    _end_naming([f"case {target.id}" for target in found.damaged])


def revisions(case: CaseId, as_json: AsJson = False) -> None:
    """List a saved case's revisions, newest first."""
    from ..records.cases import history

    if not (rows := [_listed(found) for found in history(opened()[0], case)]):
        raise EchoslideError("There is no such case. It may have been deleted.")
    print_rows(rows, as_json, ("revision", "person", "headline", "signed_by", "saved_at", "saved_by"))


def _listed(listing: "Listing") -> Answer:
    plain = {name: value for name, value in vars(listing).items() if name not in ("patient", "summary")}
    plain["examined"] = listing.examined and str(listing.examined)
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
    from ..records.open_case import OpenCase
    from .exports import Exporter

    store, user = opened()
    out, saved = Exporter(folder, formats, named, hide), OpenCase.of_saved(store, user, case, revision)
    written = out.write(saved.case, saved)
    print(json.dumps({"id": case} | written) if as_json else "\n".join(written["exports"]))


def training_set(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The ZIP to write.")],
    words: Annotated[list[str] | None, typer.Argument(help="To search for.")] = None,
    tool: Annotated[Literal["pcos", "histopathology", "thyroid"] | None, typer.Option()] = None,
) -> None:
    """Export the reviewed cases as data sets for `train`, without identifiers."""
    from ..imaging.io.writing import write_whole
    from ..records import training_data
    from ..records.search import Query, find
    from ..reports.report import counted

    store, user = opened()
    if file.exists():
        raise EchoslideError(f"{file} already exists. Choose another name.")
    found = find(store, Query(" ".join(words or ()), tool))
    made = training_data.export(store, found.listings, user)
    write_whole(file, io.BytesIO(made.file.content))
    held = f"{made.used} of {counted(len(found.listings), 'case')}"
    print(f"Wrote {file}, with {held}. Check its pictures for burnt-in text.")
    _end_naming([*made.damaged, *(f"case {target.id}" for target in found.damaged)])


def delete(
    case: CaseId,
    revision: Annotated[int | None, typer.Option(min=1, help="Only if this is still its latest revision.")] = None,
) -> None:
    """Delete a saved case, with all of its revisions and images. Or one enrolled scan, such as scan-3."""
    from ..records.cases import Target, delete, latest_revision

    store, user = opened()
    if scan := re.fullmatch(r"scan-(\d{1,9})", case):
        from ..records.registry import Registry

        Registry(store).remove(int(scan[1]), user)
    else:
        delete(store, Target(case, revision or latest_revision(store, case) or 0), user)
    print(f"Deleted {case}.")


def audit(as_json: AsJson = False) -> None:
    """Who enrolled, searched, opened, exported and erased what, newest first."""
    from ..records.audit import trail

    print_rows(trail(*opened()), as_json, ("at", "by", "action", "person", "what"))


def backup(file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Copy all records to one encrypted file. The key is not in it."""
    from ..records.backup import KEY_ADVICE, backup, records_to_back_up
    from ..records.users import User

    damaged = backup(records_to_back_up(), file, User.local())
    print(f"Wrote {file}. {KEY_ADVICE}")
    _end_naming(damaged)


def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Fill empty records from a backup. Put its key in place first."""
    from ..records.backup import restore
    from ..records.users import User

    damaged = restore(file, User.local())
    print(f"Only part of {file} could be restored." if damaged else f"Restored {file}.")
    _end_naming(damaged)
