import pytest

from echoslide.core.reports.change import Change
from echoslide.core.review.body_parts import BodyPart, amounts
from echoslide.core.review.follow_up import Earlier, PairNodule, pairs


def nodule(key, side, length=10):
    return BodyPart("nodule", f"Nodule {key}", side, amounts(length=length), key)


def paired(now, before, *said):
    found = pairs(now, Earlier("a", 1, None, True, tuple(before)), said)
    return {pair.now.key: pair.before and pair.before.key for pair in found if pair.now}


def test_a_nodule_is_paired_unasked_only_if_it_is_alone_in_its_lobe_both_times():
    assert paired([nodule(1, "left"), nodule(2, "right")], [nodule(1, "right"), nodule(2, "left")]) == {1: 2, 2: 1}
    assert paired([nodule(1, "left"), nodule(2, "left")], [nodule(1, "left")]) == {1: None, 2: None}
    assert paired([nodule(1, "left")], [nodule(1, "left"), nodule(2, None)]) == {1: None}
    assert paired([nodule(1, None)], [nodule(1, None)]) == {1: None}


def test_her_pairing_holds_and_no_earlier_nodule_is_used_twice():
    now, before = [nodule(1, "left"), nodule(2, "right")], [nodule(7, "left")]
    assert paired(now, before, PairNodule(2, "a", 7)) == {1: None, 2: 7}
    assert paired(now, before, PairNodule(2, "a", 7), PairNodule(1, "a", 7)) == {1: 7, 2: None}
    assert paired(now, before, PairNodule(1, "a", None)) == {1: None, 2: None}
    assert paired(now, before, PairNodule(1, "another case", None)) == {1: 7, 2: None}


def change(now, before):
    earlier = Earlier("a", 1, None, True, (before,))
    return Change.of(earlier, pairs([now], earlier, []))


@pytest.mark.parametrize(
    ("now", "before", "said"),
    [
        (amounts(volume=12.04), amounts(volume=10), "+2.0 mL (+20%)"),
        (amounts(volume=0.031), amounts(volume=0.062), "-0.031 mL (-50%)"),
        (amounts(volume=10.04), amounts(volume=9.96), "none"),
        (amounts(True, volume=12), amounts(volume=10), "not known"),
    ],
)
def test_the_change_is_between_the_printed_figures_and_a_lower_bound_gives_none(now, before, said):
    (row,) = change(BodyPart("lobe", "Left lobe", "left", now), BodyPart("lobe", "Left lobe", "left", before)).rows
    assert row.change == said


def test_ovaries_of_unknown_or_other_sides_are_not_compared():
    for sides in ((None, None), ("left", "right"), ("left", None)):
        found = change(*(BodyPart("ovary", "Ovary", side, amounts(volume=8)) for side in sides))
        assert (found.rows, len(found.remarks)) == ([], 2)
