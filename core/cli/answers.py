"""Runs one job for each input, and prints the answers as JSON lines or a table."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

import typer

from ..errors import EchoslideError
from ..imaging.modality import NotStained
from .terminal import print_table, tracked

Answer = dict[str, Any]
Columns = Mapping[str, Callable[[Answer], object]]


class Input(Protocol):
    @property
    def name(self) -> str: ...


_Input = TypeVar("_Input", bound=Input)


def answer_each(
    inputs: Iterable[_Input],
    job: Callable[[_Input], Answer],
    as_json: bool,
    columns: Columns,
    at_once: int = 1,
) -> None:
    """An input that fails does not stop the rest, but makes the exit status 1."""

    def attempt(item: _Input) -> Answer:
        try:
            return {"file": item.name} | job(item)
        except NotStained as error:
            return {"file": item.name, "error": f"{error} If it is H&E, add --stained."}
        except EchoslideError as error:
            return {"file": item.name, "error": str(error)}
        except OSError as error:
            return {"file": item.name, "error": f"A file could not be written or read: {error.strerror}."}

    items, rows, failed = list(inputs), [], False
    answers = _in_order(attempt, items, at_once) if min(at_once, len(items)) > 1 else map(attempt, items)
    for answer in tracked(answers, "Working", len(items)):
        failed |= "error" in answer
        if as_json:
            print(json.dumps(answer, default=lambda array: array.round(2).tolist()), flush=True)
        elif "error" in answer:
            print(f"{answer['file']}: {answer['error']}", file=sys.stderr)
        else:
            exports = {"Exports": "\n".join(answer["exports"])} if "exports" in answer else {}
            rows.append({"File": answer["file"]} | {title: show(answer) for title, show in columns.items()} | exports)
    if rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    raise typer.Exit(int(failed))


def _in_order(job: Callable[[_Input], Answer], items: Sequence[_Input], at_once: int) -> Iterator[Answer]:
    """Unlike `Executor.map`, this holds only a few answers at a time."""
    pool, waiting = ThreadPoolExecutor(at_once), deque[Future[Answer]]()
    try:
        for item in items:
            waiting.append(pool.submit(job, item))
            if len(waiting) > 2 * at_once:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def print_rows(rows: Sequence[Answer], as_json: bool, shown: Sequence[str]) -> None:
    if as_json:
        sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)
    else:
        print_table([name.replace("_", " ").capitalize() for name in shown], [[r[n] for n in shown] for r in rows])
