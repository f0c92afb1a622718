"""The syndrome (PCOS, also called PMOS) from its three criteria, each present, absent or unknown."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .morphology import History, Morphology

Status = Literal["met", "not_met", "undetermined"]
Rule = Callable[[bool, bool, bool], bool]  # of hyperandrogenism, ovulatory dysfunction and morphology

RULES: dict[str, Rule] = {
    "Rotterdam and 2023": lambda androgens, cycles, ovaries: androgens + cycles + ovaries >= 2,
    "AE-PCOS 2006": lambda androgens, cycles, ovaries: androgens and (cycles or ovaries),
    "NIH 1990": lambda androgens, cycles, ovaries: androgens and cycles,
}
_PHENOTYPES = {(True, True, True): "A", (True, True, False): "B", (True, False, True): "C", (False, True, True): "D"}
_CRITERIA = ("hyperandrogenism", "cycle history", "ovarian morphology or AMH")


@dataclass(frozen=True)
class Verdict:
    status: Status
    needed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Syndrome:
    verdicts: dict[str, Verdict]
    phenotypes: tuple[str, ...]  # those still possible, once Rotterdam's criteria are met


def syndrome(history: History, morphology: Morphology) -> Syndrome:
    """A rule is settled when every way of filling in the unknowns gives the same answer."""
    if history.pregnant_or_menopausal or history.hormones:
        cause = (
            "the history from before pregnancy or menopause"
            if history.pregnant_or_menopausal
            else "findings off hormones"
        )
        return Syndrome(dict.fromkeys(RULES, Verdict("undetermined", (cause,))), ())
    # AMH stands in for an ultrasound that gave no answer. It is never a second chance.
    ovaries = history.amh_raised if morphology == "cannot_assess" else morphology == "polycystic"
    known = (history.hyperandrogenism, history.irregular_cycles, False if history.adolescent else ovaries)
    options = list(itertools.product(*([True, False] if value is None else [value] for value in known)))
    verdicts = {name: _verdict(rule, options, history) for name, rule in RULES.items()}
    met = verdicts["Rotterdam and 2023"].status == "met" and not history.adolescent
    return Syndrome(verdicts, tuple(sorted(_PHENOTYPES[a, b, c] for a, b, c in options)) if met else ())


def _verdict(rule: Rule, options: list[tuple[bool, ...]], history: History) -> Verdict:
    answers = {option: rule(*option) for option in options}
    if not any(answers.values()):
        return Verdict("not_met")
    needed = [
        name
        for index, name in enumerate(_CRITERIA)
        if any(answers.get((*o[:index], not o[index], *o[index + 1 :]), met) != met for o, met in answers.items())
    ]
    rests_on_ovaries = any(met and not rule(option[0], option[1], False) for option, met in answers.items())
    if rests_on_ovaries and history.years_since_menarche is None:
        needed.append("years since menarche")
    if not history.other_causes_excluded:
        needed.append("exclusion of other causes")
    return Verdict("undetermined" if needed else "met", tuple(needed))
