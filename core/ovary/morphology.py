"""Polycystic ovarian morphology under a guideline. An image can show morphology, never the syndrome."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Morphology = Literal["polycystic", "not_polycystic", "cannot_assess"]
Edition = Literal["2023", "rotterdam", "ae-pcos"]

ANTRAL_MM = (2, 9)
DOMINANT_OVER_MM = 10
PER_SECTION = 10
VOLUME_ML = 10
ADULT_FROM_YEARS = 8  # since menarche
_PLAUSIBLE_LENGTH_MM = (10, 80)


@dataclass(frozen=True)
class Guideline:
    name: str
    per_ovary: int
    per_section: int | None
    volume_must_exceed: bool  # "over 10 mL" as against "10 mL or more"
    count_comes_first: bool  # a reliable whole-ovary count overrules section count and volume


GUIDELINES: dict[Edition, Guideline] = {
    "2023": Guideline("2023 international guideline", 20, PER_SECTION, False, True),
    "rotterdam": Guideline("Rotterdam 2003", 12, None, True, False),
    "ae-pcos": Guideline("AE-PCOS 2014", 25, None, False, False),
}


@dataclass(frozen=True)
class History:
    """What the physician knows. None is unknown."""

    transabdominal: bool | None = None
    irregular_cycles: bool | None = None
    hyperandrogenism: bool | None = None
    amh_raised: bool | None = None
    years_since_menarche: float | None = None
    hormones: bool | None = None  # contraception or stimulation
    pregnant_or_menopausal: bool | None = None
    other_causes_excluded: bool | None = None

    @property
    def adolescent(self) -> bool:
        return self.years_since_menarche is not None and self.years_since_menarche < ADULT_FROM_YEARS


HISTORY_LABELS = {
    "irregular_cycles": "Irregular cycles",
    "hyperandrogenism": "Hyperandrogenism",
    "amh_raised": "AMH raised for the laboratory",
    "other_causes_excluded": "Other causes excluded",
    "transabdominal": "Transabdominal scan",
    "hormones": "Hormonal contraception or stimulation",
    "pregnant_or_menopausal": "Pregnant or menopausal",
}


@dataclass(frozen=True)
class Findings:
    """Of one ovary."""

    found: bool = True
    mass: bool = False
    seen: int = 0  # follicles marked in the section, of any size
    section_count: int | None = None  # those of 2 to 9 mm; None while sizes are unknown
    largest_follicle_mm: float = 0
    length_mm: float | None = None
    whole_count: int | None = None
    volume_ml: float | None = None


@dataclass(frozen=True)
class Conclusion:
    morphology: Morphology
    reasons: tuple[str, ...]


def volume_ml(length_mm: float, width_mm: float, depth_mm: float) -> float:
    return math.pi / 6 * length_mm * width_mm * depth_mm / 1000


def assess(ovaries: Mapping[str, Findings], history: History | None = None, edition: Edition = "2023") -> Conclusion:
    """One polycystic ovary suffices. It takes both to say that neither is."""
    history = history or History()
    if obstacle := _history_obstacle(history):
        masses = [_obstacle(findings) or "" for findings in ovaries.values() if findings.mass]
        return Conclusion("cannot_assess", (obstacle, *masses[:1]))
    each = {name: _assess_one(findings, history, GUIDELINES[edition]) for name, findings in ovaries.items()}
    reasons = tuple(f"{name}: {reason}" if len(each) > 1 else reason for name, (_, reason) in each.items())
    answers = [morphology for morphology, _ in each.values()]
    if "polycystic" in answers:
        return Conclusion("polycystic", reasons)
    if answers == ["not_polycystic"]:
        return Conclusion("cannot_assess", (*reasons, "One ovary is enough to meet the rule, so add the other."))
    return Conclusion("not_polycystic" if set(answers) == {"not_polycystic"} else "cannot_assess", reasons)


def _history_obstacle(history: History) -> str | None:
    if history.adolescent:
        return f"Ultrasound does not count within {ADULT_FROM_YEARS} years of menarche. Go by cycles and androgens."
    if history.pregnant_or_menopausal:
        return "The thresholds do not hold in pregnancy or after the menopause. Go by the earlier history."
    if history.hormones:
        return "Hormonal contraception and stimulation change the ovary. Rescan once they have been stopped."
    return None


def _obstacle(ovary: Findings) -> str | None:
    shortest, longest = _PLAUSIBLE_LENGTH_MM
    if ovary.mass:
        return (
            "The outline looks like a cyst or a mass, which no follicle or volume rule fits. It needs its own work-up."
        )
    if not ovary.found and ovary.whole_count is None and ovary.volume_ml is None:
        return "No ovary was found. If there is one, outline it with a few clicks."
    if ovary.length_mm is not None and not shortest <= ovary.length_mm <= longest:
        return f"At this scale the ovary is {ovary.length_mm:.0f} mm long. Check the scale and the outline."
    if ovary.largest_follicle_mm > DOMINANT_OVER_MM:
        return (
            f"A follicle of {ovary.largest_follicle_mm:.1f} mm is over {DOMINANT_OVER_MM} mm: a dominant follicle, "
            "a corpus luteum or a cyst. Rescan early in the next cycle."
        )
    return None


def _assess_one(ovary: Findings, history: History, rule: Guideline) -> tuple[Morphology, str]:
    if obstacle := _obstacle(ovary):
        return "cannot_assess", obstacle
    # Through the abdomen small follicles are missed, so a whole-ovary count can meet the rule but not clear the ovary.
    whole, volume, section = ovary.whole_count, ovary.volume_ml, ovary.section_count
    reliable = whole is not None and not history.transabdominal
    if whole is not None and whole >= rule.per_ovary:
        return "polycystic", f"{whole} follicles in the ovary meet the {rule.name}: {rule.per_ovary} or more."
    if whole is not None and section is not None and section > whole:
        return "cannot_assess", f"The whole-ovary count of {whole} is below the {section} in this section. Check both."
    below = f"{whole} follicles in the ovary are under the {rule.per_ovary} of the {rule.name}"
    if reliable and rule.count_comes_first:
        return "not_polycystic", f"{below}."
    if rule.per_section and section is not None and section >= rule.per_section:
        return "polycystic", (
            f"{section} follicles of 2 to 9 mm in one section meet the {rule.name}: {rule.per_section} or more, "
            "where there is no reliable whole-ovary count."
        )
    limit = f"over {VOLUME_ML} mL" if rule.volume_must_exceed else f"{VOLUME_ML} mL or more"
    if volume is not None and (volume > VOLUME_ML if rule.volume_must_exceed else volume >= VOLUME_ML):
        return "polycystic", f"A volume of {volume:.1f} mL meets the {rule.name}: {limit}."
    if reliable and volume is not None:
        return "not_polycystic", f"{below}, and {volume:.1f} mL is not {limit}."
    if history.transabdominal and rule.per_section and volume is not None and section is not None:
        return "not_polycystic", (
            f"{volume:.1f} mL and {section} follicles in the section are under both transabdominal limits "
            f"of the {rule.name}."
        )
    return "cannot_assess", f"{below}. Give its volume too." if reliable else _still_needed(ovary, history, rule)


def _still_needed(ovary: Findings, history: History, rule: Guideline) -> str:
    step = "Measure its volume." if history.transabdominal else "Count the whole ovary."
    if not rule.per_section:
        return f"The {rule.name} has no rule for one section. Give the whole-ovary count and the volume."
    if ovary.section_count is None and ovary.found:
        meaning = "would meet" if ovary.seen >= rule.per_section else "would still be under"
        return (
            f"The scan has no scale, so sizes are unknown. If all {ovary.seen} follicles are 2 to 9 mm, they {meaning} "
            f"the {rule.per_section} in one section of the {rule.name}. Set the scale or confirm the sizes."
        )
    if ovary.section_count is None:
        return f"There is no section to count. {step}"
    return (
        f"{ovary.section_count} follicles of 2 to 9 mm in this section are under the {rule.per_section} of the "
        f"{rule.name}, but one section cannot clear an ovary. {step}"
    )
