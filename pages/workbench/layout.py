"""The arrangement that the tools share. `style.css` knows these keys."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def bench() -> list[DeltaGenerator]:
    """The picture's column, and that of the findings."""
    return list(st.container(key="bench").columns([3, 2], gap="medium"))


def opener_row() -> DeltaGenerator:
    return st.container(key="opener", horizontal=True, vertical_alignment="center")


def steps(**texts: str) -> None:
    """What an empty page says of the job ahead."""
    columns = st.columns(len(texts), border=True)
    for number, (column, (title, text)) in enumerate(zip(columns, texts.items(), strict=True), 1):
        column.markdown(f"**{number}. {title}**\n\n{text}")
