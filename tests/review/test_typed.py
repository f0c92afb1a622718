from datetime import date

import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.review.typed import parse_date, parse_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,15", 0.15),
        ("0.15", 0.15),
        (" ,15 ", 0.15),
        ("0,150", 0.15),
        ("12,5", 12.5),
        ("1.000", 1),
        ("", None),
        (" ", None),
    ],
)
def test_a_number_is_read_as_it_was_meant(text, value):
    assert parse_number(text, 0.001, 5000) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0", "out of range"),
        ("0,0", "out of range"),
        ("-0.2", "out of range"),
        ("5001", "out of range"),
        ("1,000", "could be 1000 or 1.000"),
        ("1,000.5", "not a number"),
        ("nan", "not a number"),
        ("1e3", "not a number"),
        ("0.2 mm", "not a number"),
    ],
)
def test_a_number_that_is_doubtful_is_refused_with_the_reason(text, cause):
    with pytest.raises(EchoslideError, match=cause):
        parse_number(text, 0.001, 5000)


def test_a_count_may_be_zero_but_not_a_fraction():
    assert [parse_number(text, 0, 200, whole=True) for text in ("0", "12,0", "")] == [0, 12, None]
    with pytest.raises(EchoslideError, match="not a whole number"):
        parse_number("12,5", 0, 200, whole=True)


def test_a_date_has_its_year_first():
    assert {parse_date(text) for text in ("1990-02-01", "1990/2/1", "19900201")} == {date(1990, 2, 1)}
    assert parse_date("") is None
    for text, cause in (("01/02/1990", "year first"), ("1990-02-30", "no such day")):
        with pytest.raises(EchoslideError, match=cause):
            parse_date(text)
