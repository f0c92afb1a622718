"""Widgets that show a value of the case. They hold nothing themselves: a change becomes a decision."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import streamlit as st

from ...core.review.typed import parse_number
from . import actions
from .bench import Bench

_Value = TypeVar("_Value")


def bound(bench: Bench[Any], name: str, value: Any, action: Callable[[Any], object]) -> dict[str, Any]:
    """A widget's key and callback.

    The key stays, and with it whatever is half typed, until the case says something else than the widget: after an
    undo, or a value that was refused. A new widget then takes its place.
    """

    def key() -> str:
        return f"{bench.id}-{name}-{bench.input_rounds.get(name, 0)}"

    if st.session_state.get(key(), value) != value:
        bench.input_rounds[name] = bench.input_rounds.get(name, 0) + 1
    st.session_state.setdefault(key(), value)
    return {"key": key(), "on_change": actions.on_value(key(), action)}


def number(
    bench: Bench[Any],
    name: str,
    label: str,
    value: float | None,
    limits: tuple[float, float],
    action: Callable[[Any], object],
    whole: bool = False,
) -> None:
    """A text box, since Streamlit's number box reads 0,15 as 15 and cannot be emptied."""

    def entered(text: str) -> None:
        if (typed := parse_number(text, *limits, whole)) != value:
            action(typed)

    shown = "" if value is None else f"{value:g}"
    st.text_input(label, autocomplete="off", **bound(bench, name, shown, entered))


def choice(
    bench: Bench[Any],
    name: str,
    label: str,
    titles: Mapping[_Value, str],
    value: _Value,
    action: Callable[[_Value], object],
    widget: Callable[..., object] = st.selectbox,
    **options: Any,
) -> None:
    """One of `titles`' keys, which may include None."""
    values = {title: each for each, title in titles.items()}
    widget(label, list(values), **bound(bench, name, titles[value], lambda title: action(values[title])), **options)


def segments(
    bench: Bench[Any],
    name: str,
    label: str,
    titles: Mapping[_Value, str],
    value: _Value,
    action: Callable[[_Value], object],
) -> None:
    choice(bench, name, label, titles, value, action, st.segmented_control, required=True)
