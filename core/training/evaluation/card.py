"""A model's card: its text, its figures and its curves."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from ...models import store
from ..datasets.credits import CREDITS
from .figures import Evaluation, Plot


@dataclasses.dataclass(frozen=True)
class Card:
    """What a card says besides its figures."""

    purpose: str
    sets: tuple[str, ...]
    split: str
    limits: tuple[str, ...]


def write(folder: Path, name: str, card: Card, facts: dict[str, Any], report: Evaluation, root: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if report.plots:
        _draw(report.plots, folder / "curves.png")
    measured = {"version": store.version(facts), "figures": [vars(figure) for figure in report.figures]}
    (folder / "figures.json").write_text(json.dumps(measured, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    (folder / "card.md").write_text(_markdown(name, card, facts, report, root), encoding="utf-8")
    return folder / "card.md"


def _table(rows: list[list[Any]]) -> str:
    cells = [[f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * len(cells[0]), *cells[1:]])


def _markdown(name: str, card: Card, facts: dict[str, Any], report: Evaluation, root: Path) -> str:
    method = f"Written by `echoslide evaluate {name} --data DATA`. Intervals are 95%, from resampling groups."
    if any("†" in figure.cases for figure in report.figures):
        method += " † Too few groups: the interval is over cases, and so too narrow."
    parts = [
        f"# Model card: {name}",
        f"{card.purpose} For research use only.",
        _provenance(facts),
        "## Figures",
        method,
        _table([["Figure", "Value", "Cases"], *([f.name, f.text, f.cases] for f in report.figures)]),
        *(f"### {title}\n\n{_table(rows)}" for title, rows in report.tables.items()),
    ]
    if report.plots:
        parts.append("![Curves](curves.png)")
    parts += ["## Data", card.split]
    if present := [[key, *CREDITS[key]] for key in card.sets if any(root.glob(f"*/{key}"))]:
        parts.append(_table([["Set", "Credit", "Licence"], *present]))
    parts += ["## Limits", "\n".join(f"- {limit}" for limit in card.limits)]
    return "\n\n".join(parts) + "\n"


def _provenance(facts: dict[str, Any]) -> str:
    sentences = [f"Version `{store.version(facts)}`, trained with `{facts['command']}`."]
    if facts.get("backend", "tensorflow") != "tensorflow":
        sentences.append(f"That ran with `KERAS_BACKEND={facts['backend']}`, and again on TensorFlow to export.")
    if "parameters" in facts:
        sentences.append(f"{facts['parameters']:,} parameters, in batches of {facts['batch']}.")
    if "kept" in facts:
        sentences.append(f"Validation chose {facts['kept']}.")
    if "threshold" in facts:
        sentences.append(f"Its threshold is {facts['threshold']:.2f}.")
    return " ".join(sentences)


def _draw(plots: list[Plot], path: Path) -> None:
    from matplotlib.figure import Figure as Sheet

    sheet = Sheet(figsize=(4 * len(plots), 3.2), layout="constrained")
    for plot, axes in zip(plots, sheet.subplots(1, len(plots), squeeze=False)[0], strict=True):
        for label, (x, y) in plot.curves.items():
            axes.plot(x, y, label=label)
        axes.set(title=plot.title, xlabel=plot.x, ylabel=plot.y)
        axes.legend(fontsize=7)
    sheet.savefig(path, dpi=90, metadata={"Software": None})
