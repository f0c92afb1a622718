"""The strength of a likeness, in words."""

import math

from .identify import Search

_MOST_ODDS = 1000  # too few people were compared to vouch for more
_GRADES = ((1000, "Very strong"), (100, "Strong"), (10, "Moderate"), (0, "Weak"))


def odds_text(score: float) -> str:
    """`score` is the natural log of the odds for one person, against a stranger picked at random."""
    times = math.exp(min(abs(score), 20))
    if times < 1.5:
        return "No telling: about even odds"
    rounded = float(f"{times:.1g}")
    odds = f"over {_MOST_ODDS:,} to 1" if times > _MOST_ODDS else f"about {rounded:,.0f} to 1"
    if score < 0:
        return f"Unlike: {odds} against the same person"
    grade = next(name for least, name in _GRADES if rounded >= least)
    return f"{grade} likeness: {odds} for the same person"


def strengths(search: Search) -> list[str]:
    """For each candidate. The paper's scores are not odds, and get as many digits as it takes to tell them apart."""
    scores = [candidate.score for candidate in search.candidates]
    if search.threshold is not None:
        return [odds_text(score) for score in scores]
    leading = scores[:3]
    digits = next((n for n in range(3, 12) if len({f"{s:.{n}g}" for s in leading}) == len(set(leading))), 12)
    return [f"Score {score:.{digits}g}" for score in scores]
