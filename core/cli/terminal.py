"""Progress bars and tables, for a person. Rich is slow to import, so a script's run does without it."""

import functools
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

_Item = TypeVar("_Item")


@functools.cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


def tracked(items: Iterable[_Item], label: str, total: int | None = None) -> Iterator[_Item]:
    """With a bar on standard error, if that is a terminal. Standard output is left alone."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.markup import escape

    bars = _bars()
    bars.start()
    task = bars.add_task(escape(label))
    try:
        yield from bars.track(items, total, task_id=task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


def print_table(titles: list[str], rows: list[list[object]]) -> None:
    """A table too wide for the terminal would break words and paths, so each row then becomes a list."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console, table = Console(), Table(*titles, box=None)
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    if not rows or console.measure(table, options=console.options.update_width(sys.maxsize)).maximum <= console.width:
        console.print(table)
    else:
        print("\n\n".join(_listed(titles, row) for row in rows))


def _listed(titles: list[str], row: list[object]) -> str:
    width = max(map(len, titles)) + 2
    cells = (_cell(value).replace("\n", "\n" + " " * width) for value in row)
    return "\n".join(title.ljust(width) + cell for title, cell in zip(titles, cells, strict=True))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "-" if value is None else str(value)
