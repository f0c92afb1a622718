"""What `evaluate` has written about each model."""

import json
from pathlib import Path
from typing import Any

from ..settings import settings
from .store import FACTS, SHIPPED, folder_of, version


def cards() -> dict[str, Path]:
    """Each model's folder, where it has a card. The comparators are measured but not shipped."""
    found = {card.parent.name: card.parent for card in sorted(SHIPPED.glob("comparators/*/card.md"))}
    names = sorted(
        {card.parent.name for root in (SHIPPED, settings().weights or SHIPPED) for card in root.glob("*/card.md")}
    )
    own = {name: folder_of(name) for name in names if (folder_of(name) / "card.md").exists()}
    return own | {name: folder for name, folder in found.items() if name not in own}


def figures(name: str) -> dict[str, dict[str, Any]]:
    """By name. Empty unless they were measured on these very weights."""
    if not (folder := cards().get(name)):
        return {}
    measured, facts = json.loads((folder / "figures.json").read_bytes()), folder / FACTS
    current = not facts.exists() or measured["version"] == version(json.loads(facts.read_bytes()))
    return {figure["name"]: figure for figure in measured["figures"]} if current else {}
