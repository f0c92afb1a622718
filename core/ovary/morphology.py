"""Polycystic ovarian morphology under a guideline. An image can show morphology, never the syndrome."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Morphology = Literal["polycystic", "not_polycystic", "cannot_assess"]
Edition = Literal["2023", "rotterdam", "ae-pcos"]

ANTRAL_MM = (1.5, 9.5)  # 2 to 9, to the nearest millimetre
DOMINANT_OVER_MM = 10
PER_SECTION = 10
VOLUME_ML = 10
ADULT_FROM_YEARS = 8  # since menarche
PLAUSIBLE_LENGTH_MM = (10, 80)
USUAL_LENGTHS_MM = (25, 45)  # of an ovary, which stand in for a missing scale

STEPS = {
    "outline": "Tap the ovary, or outline it.",
    "check scale": "Check the scale and the outline.",
    "scale": "Set the scale, or confirm the sizes.",
    "sweep scale": "Set the scale, so that the sweep's follicles can be sized.",
    "size": "Size each follicle that has a question mark, with Calipers.",
    "count": "Add a clip that sweeps the whole ovary, or type its count under Whole ovary.",
    "check count": "Check both counts.",
    "confirm count": "Play the sweep, correct its follicles, and confirm the count.",
    "route": "Say whether the scan was transvaginal.",
    "volume": "Add a second plane, at right angles to the first, or type three diameters under Whole ovary.",
    "no mass": "Confirm that it holds no cyst, mass, corpus luteum or dominant follicle.",
    "other ovary": "Add the other ovary.",
    "own picture": "Tap the other ovary, or add a picture of it.",
}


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
    poor_quality: bool | None = None

    @property
    def adolescent(self) -> bool:
        return self.years_since_menarche is not None and self.years_since_menarche < ADULT_FROM_YEARS

    @property
    def limited_view(self) -> bool:
        """Small follicles are then missed, so a whole-ovary count can meet a rule but not clear the ovary."""
        return bool(self.transabdominal or self.poor_quality)


SCAN_LABELS = {"transabdominal": "Transabdominal scan", "poor_quality": "Poor image quality"}
CLINICAL_LABELS = {
    "irregular_cycles": "Irregular cycles",
    "hyperandrogenism": "Hyperandrogenism",
    "amh_raised": "AMH raised for the laboratory",
    "other_causes_excluded": "Other causes excluded",
    "hormones": "Hormonal contraception or stimulation",
    "pregnant_or_menopausal": "Pregnant or menopausal",
}
HISTORY_LABELS = CLINICAL_LABELS | SCAN_LABELS


@dataclass(frozen=True)
class Findings:
    """Of one ovary."""

    found: bool = True
    mass: bool = False
    mass_excluded: bool = False  # by the physician
    copied: bool = False  # its picture shows the section that is also given as the other ovary
    seen: int = 0  # follicles marked in the section, of any size
    section_count: int | None = None  # those of 2 to 9 mm; None while sizes are unknown
    unsized: int = 0  # others, that she added and has not sized
    largest_follicle_mm: float = 0
    surely_dominant: bool = False  # a follicle of no known size is over 10 mm at any plausible scale
    length_mm: float | None = None
    whole_count: int | None = None
    at_least: int = 0  # follicles, from a sweep of part of it
    sweep_needs: str | None = None  # the step before a sweep's count can be used
    unconfirmed: int = 0  # follicles in any sweep that waits only for her word
    volume_ml: float | None = None
    one_plane_twice: bool = False  # its two planes are the same section, and give no volume


@dataclass(frozen=True)
class Conclusion:
    morphology: Morphology
    reasons: tuple[str, ...]
    step: str | None = None  # a key of `STEPS`: what would settle it
    ovary: str | None = None  # that the step is about

    @property
    def pending(self) -> bool:
        """Whether the pictures at hand may yet meet the rule."""
        return self.step in ("scale", "sweep scale", "size", "confirm count", "no mass")

    @property
    def sentences(self) -> tuple[str, ...]:
        return (*self.reasons, f"Next: {STEPS[self.step]}") if self.step else self.reasons


def is_antral(size_mm: float) -> bool:
    return ANTRAL_MM[0] <= size_mm < ANTRAL_MM[1]


def volume_ml(length_mm: float, width_mm: float, depth_mm: float) -> float:
    return math.pi / 6 * length_mm * width_mm * depth_mm / 1000


def printed(value: float, *limits: float, decimals: int = 1) -> str:
    """With more decimals wherever rounding would put it on a limit that it is not on."""
    while decimals < 6 and round(value, decimals) in limits and not math.isclose(value, round(value, decimals)):
        decimals += 1
    return f"{value:.{decimals}f}"


def assess(ovaries: Mapping[str, Findings], history: History | None = None, edition: Edition = "2023") -> Conclusion:
    """One polycystic ovary suffices. It takes both to say that neither is."""
    history = history or History()
    if obstacle := _history_obstacle(history):
        masses = [_MASS for findings in ovaries.values() if findings.mass]
        return Conclusion("cannot_assess", (obstacle, *masses[:1]))
    each = {name: _assess_one(findings, history, GUIDELINES[edition]) for name, findings in ovaries.items()}
    reasons = tuple(f"{name}: {own.reasons[0]}" if len(each) > 1 else own.reasons[0] for name, own in each.items())
    answers = [own.morphology for own in each.values()]
    if "polycystic" in answers:
        return Conclusion("polycystic", reasons)
    if answers == ["not_polycystic"]:
        cleared = f"This ovary is not polycystic: {reasons[0]} One ovary is enough to meet the rule, so it takes both."
        return Conclusion("cannot_assess", (cleared,), "other ovary")
    if set(answers) == {"not_polycystic"}:
        return Conclusion("not_polycystic", reasons)
    step, ovary = next(((own.step, name) for name, own in each.items() if own.step), (None, None))
    return Conclusion("cannot_assess", reasons, step, ovary)


_MASS = "The outline looks like a cyst or a mass, which no follicle or volume rule fits. It needs its own work-up."


def _unsettled(reason: str, step: str | None = None) -> Conclusion:
    return Conclusion("cannot_assess", (reason,), step)


def _history_obstacle(history: History) -> str | None:
    if history.adolescent:
        return f"Ultrasound does not count within {ADULT_FROM_YEARS} years of menarche. Go by cycles and androgens."
    if history.pregnant_or_menopausal:
        return "The thresholds do not hold in pregnancy or after the menopause. Go by the earlier history."
    if history.hormones:
        return "Hormonal contraception and stimulation change the ovary. Rescan once they have been stopped."
    return None


def _obstacle(ovary: Findings) -> Conclusion | None:
    shortest, longest = PLAUSIBLE_LENGTH_MM
    if ovary.mass:
        return _unsettled(_MASS)
    if ovary.copied:
        return _unsettled("Its picture shows the same section as that of the other ovary.", "own picture")
    if not ovary.found and ovary.whole_count is None and ovary.volume_ml is None:
        return _unsettled("No ovary was found.", "outline")
    if ovary.length_mm is not None and not shortest <= ovary.length_mm <= longest:
        length = printed(ovary.length_mm, shortest, longest, decimals=0)
        return _unsettled(f"At this scale the ovary is {length} mm long.", "check scale")
    if ovary.largest_follicle_mm > DOMINANT_OVER_MM:
        return _unsettled(
            f"A follicle of {printed(ovary.largest_follicle_mm, DOMINANT_OVER_MM)} mm is over {DOMINANT_OVER_MM} mm: "
            "a dominant follicle, a corpus luteum or a cyst. Rescan early in the next cycle."
        )
    if ovary.surely_dominant:
        return _unsettled(
            f"One follicle fills so much of the ovary that it must be over {DOMINANT_OVER_MM} mm. "
            "Rescan early in the next cycle."
        )
    return None


def _assess_one(ovary: Findings, history: History, rule: Guideline) -> Conclusion:
    """While the route is unknown, a whole-ovary count settles only what it would settle by either."""
    if obstacle := _obstacle(ovary):
        return obstacle
    answer = _by_numbers(ovary, history.limited_view, rule)
    if history.transabdominal is not None or ovary.whole_count is None or answer.morphology == "cannot_assess":
        return answer
    if _by_numbers(ovary, True, rule).morphology == answer.morphology:
        return answer
    return _unsettled(f"{_below(ovary, rule)}, but only a transvaginal count can clear an ovary.", "route")


def _below(ovary: Findings, rule: Guideline) -> str:
    return f"{_follicles(ovary.whole_count)} in the ovary, under the {rule.per_ovary} of the {rule.name}"


def _follicles(count: int | None) -> str:
    return "1 follicle" if count == 1 else f"{count} follicles"


def _by_numbers(ovary: Findings, limited_view: bool, rule: Guideline) -> Conclusion:
    whole, volume, section = ovary.whole_count, ovary.volume_ml, ovary.section_count
    reliable = whole is not None and not limited_view
    if (most := max(whole or 0, ovary.at_least)) >= rule.per_ovary and whole in (None, most):
        count = f"{most}" if whole else f"At least {most}"
        return Conclusion(
            "polycystic", (f"{count} follicles in the ovary meet the {rule.name}: {rule.per_ovary} or more.",)
        )
    if whole is not None and (seen := max(section or 0, ovary.at_least)) > whole:
        return _unsettled(f"The whole-ovary count of {whole} is below the {seen} seen in part of it.", "check count")
    if ovary.unconfirmed >= rule.per_ovary:
        return _unsettled(f"A sweep gives {ovary.unconfirmed} follicles, which is not yet confirmed.", "confirm count")
    if reliable and rule.count_comes_first:
        return Conclusion("not_polycystic", (f"{_below(ovary, rule)}.",))
    if whole is None and ovary.sweep_needs and not limited_view:
        return _unsettled("The sweep gives a count, which is not yet confirmed.", ovary.sweep_needs)
    if rule.per_section and section is not None and section >= rule.per_section:
        reason = (
            f"{section} follicles of 2 to 9 mm in one section meet the {rule.name}: {rule.per_section} or more, "
            "where there is no reliable whole-ovary count."
        )
        return Conclusion("polycystic", (reason,))
    if volume is not None and (answer := _by_volume(ovary, volume, limited_view, rule)):
        return answer
    if volume is None and ovary.one_plane_twice:
        return _unsettled("Its two planes show the same section, so they give no volume.", "volume")
    return _unsettled(f"{_below(ovary, rule)}.", "volume") if reliable else _still_needed(ovary, limited_view, rule)


def _by_volume(ovary: Findings, volume: float, limited_view: bool, rule: Guideline) -> Conclusion | None:
    shown = f"{printed(volume, VOLUME_ML)} mL"
    limit = f"over {VOLUME_ML} mL" if rule.volume_must_exceed else f"{VOLUME_ML} mL or more"
    if volume > VOLUME_ML if rule.volume_must_exceed else volume >= VOLUME_ML:
        if not ovary.mass_excluded:
            return _unsettled(
                f"The volume of {shown} is {limit}, but a cyst or a tumour would give that too.", "no mass"
            )
        return Conclusion("polycystic", (f"A volume of {shown} meets the {rule.name}: {limit}.",))
    if ovary.whole_count is not None and not limited_view:
        return Conclusion("not_polycystic", (f"{_below(ovary, rule)}, and {shown} is not {limit}.",))
    section = ovary.section_count
    if limited_view and rule.per_section and section is not None and section + ovary.unsized < rule.per_section:
        reason = f"{shown} and {_follicles(section)} in the section are under both limits of the {rule.name}."
        return Conclusion("not_polycystic", (reason,))
    return None


def _still_needed(ovary: Findings, limited_view: bool, rule: Guideline) -> Conclusion:
    section, needed = ovary.section_count, rule.per_section
    if needed is None:
        if limited_view and ovary.volume_ml is not None:
            return _unsettled(f"The {rule.name} needs a reliable count to clear an ovary. Rescan transvaginally.")
        return _unsettled(f"The {rule.name} has no rule for one section.", "volume" if limited_view else "count")
    if section is None and ovary.seen >= needed:
        reason = f"{ovary.seen} follicles in one section would meet the {rule.name}, but their sizes are unknown."
        return _unsettled(reason, "scale")
    if section is not None and section + ovary.unsized >= needed:
        return _unsettled(f"Follicles that have no size yet could bring this section to {needed}.", "size")
    if not limited_view:
        return _unsettled(f"Under the {rule.name}, one section cannot clear an ovary.", "count")
    reason = f"With a limited view, the {rule.name} goes by the volume and the follicles of one section."
    return _unsettled(reason, "volume" if ovary.volume_ml is None else "scale" if ovary.found else "outline")
