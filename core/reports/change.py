"""What has changed since an earlier examination, in words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..review.body_parts import QUANTITIES, Amount, BodyPart
from ..review.follow_up import Earlier, Pair

_UNIT_TEXTS = {"mL": " mL", "mm": " mm", "mm2": " mm²"}
_SIZES = ("length", "width", "depth")


@dataclass(frozen=True)
class ChangeRow:
    part: str
    quantity: str
    before: str
    now: str
    change: str


@dataclass(frozen=True)
class Change:
    earlier: Earlier
    rows: list[ChangeRow]
    remarks: list[str]

    @classmethod
    def of(cls, earlier: Earlier, pairs: Sequence[Pair]) -> "Change":
        remarks = [] if earlier.signed else ["The earlier examination was not signed."]
        remarks += [remark for pair in pairs if (remark := _remark(pair))]
        return cls(earlier, [row for pair in pairs for row in _rows(pair)], remarks)

    def title(self, named: bool) -> str:
        """A date is an identifier."""
        if not named:
            return "Change since the earlier examination"
        return f"Change since {self.earlier.examined or f'the undated case {self.earlier.case_id}'}"


def decimals_for(quantity: str, value: float) -> int:
    """A small nodule's volume keeps two significant figures."""
    usual = QUANTITIES[quantity].decimals
    return max(usual, 1 - math.floor(math.log10(value))) if quantity == "volume" and value > 0 else usual


def amount_text(quantity: str, amount: Amount) -> str:
    unit = _UNIT_TEXTS.get(QUANTITIES[quantity].unit, "")
    return f"{'at least ' if amount.at_least else ''}{amount.value:.{decimals_for(quantity, amount.value)}f}{unit}"


def _shared(pair: Pair) -> list[str]:
    """A lobe's or an ovary's diameters are given only where its volumes cannot be."""
    if not (pair.now and pair.before):
        return []
    both = pair.now.amounts.keys() & pair.before.amounts.keys()
    if "volume" in both and pair.now.organ != "nodule":
        both -= set(_SIZES)
    return [name for name, quantity in QUANTITIES.items() if name in both and quantity.followed]


def _rows(pair: Pair) -> list[ChangeRow]:
    if not (pair.now and pair.before):
        return []
    rows = []
    for name in _shared(pair):
        before, now = pair.before.amounts[name], pair.now.amounts[name]
        texts = amount_text(name, before), amount_text(name, now), _difference(name, before, now)
        rows.append(ChangeRow(pair.now.title, QUANTITIES[name].label, *texts))
    return rows


def _difference(quantity: str, before: Amount, now: Amount) -> str:
    """Between the figures as they are printed, so that a reader's own subtraction agrees."""
    if before.at_least or now.at_least:
        return "not known"
    old, new = (round(each.value, decimals_for(quantity, each.value)) for each in (before, now))
    if old == new:
        return "none"
    unit, decimals = QUANTITIES[quantity].unit, max(decimals_for(quantity, each.value) for each in (before, now))
    share = f" ({new / old - 1:+.0%})" if unit in _UNIT_TEXTS and old else ""
    return f"{new - old:+.{decimals}f}{_UNIT_TEXTS.get(unit, '')}{share}"


def described(nodule: BodyPart) -> str:
    """With its longest diameter, by which a reader would know it."""
    sizes = [nodule.amounts[name].value for name in _SIZES if name in nodule.amounts]
    return f"{nodule.title}, {max(sizes):.1f} mm" if sizes else nodule.title


def _remark(pair: Pair) -> str | None:
    now, before = pair.now, pair.before
    if now and before:
        if not _shared(pair):
            return f"{now.title}: the two examinations share no measurement."
        if now.organ != "nodule":
            return None
        why = ", as each is the only one in that lobe" if pair.assumed else ""
        return f"{now.title}: taken to be the earlier {before.title.lower()}{why}."
    if now and now.organ == "nodule":
        return f"{now.title}: not paired with an earlier nodule."
    if before and before.organ == "nodule":
        return f"The earlier {described(before).lower()}: not paired with one outlined now."
    part = now or before
    assert part
    if part.organ == "ovary" and part.side is None:
        return f"{part.title if now else 'An earlier ovary'}: not compared, since its side is not stated."
    return f"{part.title}: {'nothing earlier to compare it with' if now else 'not measured this time'}."
