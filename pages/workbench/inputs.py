"""Widgets that show a value of the case. They hold nothing themselves: a change becomes a decision."""

import secrets
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

import streamlit as st

from ...core.review.typed import parse_number
from . import actions
from .bench import Bench

_Value = TypeVar("_Value")


class Subject(Protocol):
    """The case or the slide that a widget is drawn for."""

    @property
    def id(self) -> str: ...


def bound(subject: Subject, name: str, value: Any, action: Callable[[Any], object]) -> dict[str, Any]:
    """A widget's `value`, `key` and `on_change`.

    The key stays, and with it whatever is half typed, until the case says something else than the widget: after an
    undo, or a value that was refused. A new widget then takes its place. It starts from the case's value, so that it
    never has a default of its own to report as a change.
    """

    keys: dict[str, tuple[str, str]] = st.session_state.setdefault("input keys", {})
    drawn_for, key = keys.get(name, ("", ""))
    if drawn_for != subject.id or key not in st.session_state or st.session_state[key] != value:
        key = f"input-{secrets.token_hex(6)}"
        keys[name] = (subject.id, key)
    last = value

    def changed(new: Any) -> None:
        """A browser that has not caught up sends a replaced widget's value again, and Streamlit calls that a change."""
        nonlocal last
        if new != last:
            last = new
            action(new)

    return {"value": value, "key": key, "on_change": actions.on_value(key, changed)}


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
) -> None:
    """A list of `titles`' keys, which may include None."""
    binding = _bound_by_title(bench, name, titles, value, action)
    shown = list(titles.values())
    st.selectbox(label, shown, shown.index(binding.pop("value")), **binding)


def segments(
    bench: Bench[Any],
    name: str,
    label: str,
    titles: Mapping[_Value, str],
    value: _Value,
    action: Callable[[_Value], object],
) -> None:
    """The same, as buttons side by side. A value that has no title leaves none pressed."""
    binding = _bound_by_title(bench, name, titles, value, action)
    st.segmented_control(label, list(titles.values()), default=binding.pop("value"), required=True, **binding)


def _bound_by_title(
    bench: Bench[Any], name: str, titles: Mapping[_Value, str], value: _Value, action: Callable[[_Value], object]
) -> dict[str, Any]:
    values = {title: each for each, title in titles.items()}
    return bound(bench, name, titles.get(value), lambda title: action(values[title]))
