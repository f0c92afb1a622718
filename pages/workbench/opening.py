"""Taking a saved case or a draft to its tool's workbench."""

from typing import Any, NoReturn

from ...core.records.open_case import OpenCase
from ..server import budget, records
from ..server.access import user
from ..server.visitors import holdings
from . import links
from .bench import open_cases
from .workspace import workspace


def own_open_cases() -> list[OpenCase[Any]]:
    store, owner = records.store(), user()
    return [opened for opened in open_cases() if opened.store is store and opened.owner == owner and not opened.closed]


def open_draft(draft_id: str) -> OpenCase[Any] | None:
    """If some tab has it open."""
    return next((opened for opened in own_open_cases() if opened.draft.id == draft_id), None)


def draft(draft_id: str) -> OpenCase[Any]:
    return open_draft(draft_id) or OpenCase.of_draft(records.store(), user(), draft_id)


def saved(case_id: str, revision: int | None = None) -> OpenCase[Any]:
    return OpenCase.of_saved(records.store(), user(), case_id, revision)


def show(opened: OpenCase[Any]) -> NoReturn:
    budget.require_room(holdings(), budget.size_of([opened.case]))
    workspace().open(opened.case.tool, [opened])
    links.go(opened.case.tool)
