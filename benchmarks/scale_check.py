"""How often the size of the nuclei casts doubt on a right scale, and on a wrong one. Prints a table in Markdown."""

import statistics
import time
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from scipy import stats

from echoslide.core.histology.nuclei import apparent_um_per_px, scale_is_doubtful
from echoslide.core.imaging.scan import shrunk
from echoslide.core.training.datasets.data import require, rgb, rows

_SETS = ("mitos14_fields", "icpr12_fields", "midesec_fields", "brecahad_fields", "monuseg_sites", "bach_quiet", "bach")
_COARSEST_UM_PER_PX = 2.0

# How far the picture is shrunk, and the stated scale over that of the picture before it was shrunk.
_TRIALS = {
    "Right": (1, 1),
    "Right, shrunk 2x": (2, 2),
    "Stated 2x too fine": (1, 1 / 2),
    "Stated 3x too fine": (1, 1 / 3),
    "Stated 2x too coarse": (1, 2),
    "Stated 3x too coarse": (1, 3),
    "Shrunk 2x, scale kept": (2, 1),
    "Shrunk 3x, scale kept": (3, 1),
    "Shrunk 4x, scale kept": (4, 1),
}


def trials(path: Path, um_per_px: float) -> dict[str, float]:
    """Whether one field is doubted in each trial that keeps it within the check's range, and the time of one check."""
    pixels = rgb(path)
    start = time.process_time()
    apparent = apparent_um_per_px(pixels, um_per_px)
    found = {"seconds": time.process_time() - start, "Too few nuclei": apparent is None}
    for trial, (shrink, restated) in _TRIALS.items():
        if shrink * um_per_px <= _COARSEST_UM_PER_PX:
            stated = restated * um_per_px
            found[trial] = scale_is_doubtful(apparent_um_per_px(shrunk(pixels, shrink), stated), stated)
    return found


def share(hits: pd.Series) -> str:
    """With Wilson's 95% interval, which is too narrow where fields share a slide."""
    if hits.empty:
        return ""
    count = int(hits.sum())
    low, high = stats.binomtest(count, len(hits)).proportion_ci(method="wilson")
    return f"{count}/{len(hits)} ({low:.0%} to {high:.0%})"


def main(
    data: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The data sets.")],
    train: Annotated[bool, typer.Option(help="Measure on the rows that the constants were fitted on.")] = False,
) -> None:
    fields = []
    for name in _SETS:
        table = rows(data / "histology", name, "train" if train else "test")
        for row in table.rename(columns={"overview_um_per_px": "um_per_px"}).itertuples():
            fields.append({"set": name, **trials(row.path, row.um_per_px)})
    require(fields, data / "histology", *_SETS)
    found = pd.DataFrame(fields, columns=["set", "seconds", "Too few nuclei", *_TRIALS])
    sets = {**dict(list(found.groupby("set", sort=False))), "All": found}
    print(f"| Fields doubted | {' | '.join(sets)} |\n|{' --- |' * (len(sets) + 1)}")
    for trial in (*_TRIALS, "Too few nuclei"):
        print(f"| {trial} | {' | '.join(share(each[trial].dropna()) for each in sets.values())} |")
    median_ms, longest_ms = 1000 * statistics.median(found.seconds), 1000 * max(found.seconds)
    print(f"\nProcessor time of a check: median {median_ms:.0f} ms, longest {longest_ms:.0f} ms.")


if __name__ == "__main__":
    typer.run(main)
