"""How many real screens are given depth ticks. Prints a table in Markdown.

The sets have no true scale, so whether the ticks are right has to be judged by eye.
"""

import statistics
import time
from pathlib import Path
from typing import Annotated

import typer

from echoslide.core.imaging.ticks import depth_ticks
from echoslide.core.training.datasets.data import require, rgb, rows

_SETS = ("ovary/mmotu", "ovary/abdominal_cysts", "ovary/web_frames", "thyroid/ddti_nodule")


def main(
    data: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The data sets.")],
    train: Annotated[bool, typer.Option(help="Measure on the rows that the constants were chosen on.")] = False,
) -> None:
    lines, seconds = [], []
    for name in _SETS:
        paths = rows(data, name, "train" if train else "test").path
        given = 0
        for path in paths:
            pixels = rgb(path)
            start = time.process_time()
            given += depth_ticks(pixels) is not None
            seconds.append(time.process_time() - start)
        lines.append(f"| {name} | {len(paths)} | {given} |")
    require(seconds, data, *_SETS)
    print("| Set | Screens | Given ticks |", "| --- | --- | --- |", *lines, sep="\n")
    median_ms, longest_ms = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"\nProcessor time of a search: median {median_ms:.0f} ms, longest {longest_ms:.0f} ms.")


if __name__ == "__main__":
    typer.run(main)
