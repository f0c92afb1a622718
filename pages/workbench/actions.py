"""What the user did, carried out before the page is drawn again.

Any click ends the running script at its next Streamlit call. So a widget's callback only queues an action, bound to
what was on screen when the widget was drawn, and an action makes no Streamlit call.
"""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ..server.internals import widget_value
from .text import plain


class Order(enum.IntEnum):
    """Streamlit merges quick events. A value that was being typed came before the click that left its box."""

    TYPED = 0
    PICTURE = 1
    PRESSED = 2


@dataclass
class _Queue:
    actions: list[tuple[Order, Callable[[], object]]] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def _queue() -> _Queue:
    queue: _Queue = st.session_state.setdefault("actions", _Queue())
    return queue


def on_press(action: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """A button's callback."""
    queue = _queue()
    return lambda: queue.actions.append((Order.PRESSED, functools.partial(action, *arguments)))


def on_value(key: str, action: Callable[[Any], object], order: Order = Order.TYPED) -> Callable[[], None]:
    """The callback of the widget with this key. The action is given its new value."""
    queue = _queue()
    return lambda: queue.actions.append((order, functools.partial(action, widget_value(key))))


def on_pick(key: str, action: Callable[[Any], object]) -> Callable[[], None]:
    """The callback of a menu button. The action is given the item that was picked."""

    def picked(item: Any) -> None:
        if item is not None:
            action(item)

    return on_value(key, picked, Order.PRESSED)


def carry_out() -> None:
    queue = _queue()
    waiting, queue.actions = sorted(queue.actions, key=lambda entry: entry[0]), []
    for _, action in waiting:
        try:
            action()
        except EchoslideError as error:
            queue.refusals.append(str(error))


def drop() -> None:
    """For someone who is no longer signed in."""
    _queue().actions.clear()


def show_refusals() -> None:
    refusals = _queue().refusals
    while refusals:
        st.toast(plain(refusals[0]), icon=":material/error:", duration="long")
        del refusals[0]
