"""Times Echoslide on the `test` rows of the public data sets, and prints tables in Markdown."""

import importlib
import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from echoslide.core.settings import read_environment

_PARTS = ("peers", "features", "pages", "large", "slides", "cluster", "load")


def main(
    data: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The data sets.")],
    parts: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(_PARTS)}. All, if none.")] = None,
) -> None:
    if unknown := set(parts or ()) - set(_PARTS):
        raise typer.BadParameter(f"There is no part named {min(unknown)}.")
    for part in parts or _PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ |= {"ECHOSLIDE_HOME": f"{scratch}/records", "ECHOSLIDE_DATABASE": ""}
            read_environment()
            rows = importlib.import_module(f".{part}", __package__).measure(data.resolve(), Path(scratch))
            header = next(rows)
            print(f"\n## {part}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)


typer.run(main)
