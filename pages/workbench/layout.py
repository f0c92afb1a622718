"""The arrangement that the tools share. `style.css` knows these keys."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def bench(filmstrip: bool = True) -> list[DeltaGenerator]:
    """The filmstrip's column if there is one, the picture's, and that of the findings."""
    row = st.container(key="bench", horizontal=True, gap="small")
    side = [row.container(key="filmstrip", width=156, gap="xsmall")] if filmstrip else []
    return [*side, row.container(key="picture", gap="xsmall"), row.container(key="findings", width=380, gap="xsmall")]


def steps(texts: Mapping[str, str]) -> None:
    """What an empty page says of the job ahead."""
    columns = st.columns(len(texts), border=True)
    for number, (column, (title, text)) in enumerate(zip(columns, texts.items(), strict=True), 1):
        column.markdown(f"**{number}. {title}**\n\n{text}")
