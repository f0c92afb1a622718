"""The syndrome (PCOS, also called PMOS) from its three criteria, each present, absent or unknown."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from .morphology import Conclusion, Edition, History

Status = Literal["met", "not_met", "at_risk", "undetermined"]
Criteria = tuple[bool, ...]  # hyperandrogenism, ovulatory dysfunction and morphology

_CYCLES_COUNT_FROM_YEARS, _ADULT_CYCLES_FROM_YEARS = 1, 3
_EARLY_CYCLES, _ADULT_CYCLES = "under 21 or over 45 days", "under 21 or over 35 days, or fewer than 8 a year"
_PHENOTYPES = {(True, True, True): "A", (True, True, False): "B", (True, False, True): "C", (False, True, True): "D"}


@dataclass(frozen=True)
class Definition:
    met_by: Callable[[bool, bool, bool], bool]
    edition: Edition | None  # whose thresholds judge the ovaries
    admits_amh: bool = False
    has_phenotypes: bool = False


def _any_two(androgens: bool, cycles: bool, ovaries: bool) -> bool:
    return androgens + cycles + ovaries >= 2


DEFINITIONS = {
    "2023 guideline": Definition(_any_two, "2023", admits_amh=True, has_phenotypes=True),
    "Rotterdam 2003": Definition(_any_two, "rotterdam", has_phenotypes=True),
    "AE-PCOS 2006": Definition(lambda androgens, cycles, ovaries: androgens and (cycles or ovaries), "ae-pcos"),
    "NIH 1990": Definition(lambda androgens, cycles, ovaries: androgens and cycles, None),
}


@dataclass(frozen=True)
class Verdict:
    status: Status
    needed: tuple[str, ...] = ()
    phenotypes: tuple[str, ...] = ()  # those still possible, once the criteria are met


def irregular_cycles(years_since_menarche: float | None) -> str:
    """What counts as such."""
    if years_since_menarche is None:
        return f"Irregular: {_ADULT_CYCLES}. This differs in the first three years after menarche."
    if years_since_menarche < _CYCLES_COUNT_FROM_YEARS:
        return "Irregular cycles are normal in the first year after menarche, and do not count."
    return f"Irregular: {_ADULT_CYCLES if years_since_menarche >= _ADULT_CYCLES_FROM_YEARS else _EARLY_CYCLES}."


def syndrome(history: History, conclusions: Mapping[Edition, Conclusion]) -> dict[str, Verdict]:
    """By definition. Each is settled when every way of filling in the unknowns gives the same answer."""
    if history.pregnant_or_menopausal:
        return dict.fromkeys(DEFINITIONS, Verdict("undetermined", ("the history from before pregnancy or menopause",)))
    if history.hormones:
        return dict.fromkeys(DEFINITIONS, Verdict("undetermined", ("findings off hormones",)))
    return {
        name: _verdict(definition, _options(definition, history, conclusions), history)
        for name, definition in DEFINITIONS.items()
    }


def _options(definition: Definition, history: History, conclusions: Mapping[Edition, Conclusion]) -> list[Criteria]:
    ovaries: bool | None = False
    if definition.edition and not history.adolescent:
        # AMH stands in for an ultrasound that gave no answer. It is never a second chance.
        stand_in = history.amh_raised if definition.admits_amh else None
        found = conclusions[definition.edition]
        if found.pending:  # nor does a normal one overrule pictures that only wait for her word
            stand_in = stand_in or None
        ovaries = stand_in if found.morphology == "cannot_assess" else found.morphology == "polycystic"
    years = history.years_since_menarche
    cycles = False if years is not None and years < _CYCLES_COUNT_FROM_YEARS else history.irregular_cycles
    known = (history.hyperandrogenism, cycles, ovaries)
    return list(itertools.product(*([True, False] if value is None else [value] for value in known)))


def _status(definition: Definition, criteria: Criteria, history: History) -> Status:
    if definition.met_by(*criteria):
        return "met"
    return "at_risk" if history.adolescent and any(criteria) else "not_met"


def _verdict(definition: Definition, options: list[Criteria], history: History) -> Verdict:
    answers = {option: _status(definition, option, history) for option in options}
    if len(settled := set(answers.values())) == 1 and "met" not in settled:
        return Verdict(settled.pop())
    names = ("hyperandrogenism", "cycle history", "ovarian morphology" + " or AMH" * definition.admits_amh)
    needed = [
        name
        for index, name in enumerate(names)
        if any(answers.get((*o[:index], not o[index], *o[index + 1 :]), own) != own for o, own in answers.items())
    ]
    if "met" in answers.values() and history.years_since_menarche is None:
        needed.append("years since menarche")
    if "met" in answers.values() and not history.other_causes_excluded:
        needed.append("exclusion of other causes")
    if needed:
        return Verdict("undetermined", tuple(needed))
    typed = definition.has_phenotypes and not history.adolescent
    return Verdict("met", (), tuple(sorted(_PHENOTYPES[a, b, c] for a, b, c in options)) if typed else ())
