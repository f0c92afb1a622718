"""A chart of what a paper claims against what the model cards measured."""

import textwrap

import plotly.graph_objects as go
import streamlit as st

from ...core.models.cards import figures
from ...core.papers.catalogue import Paper

_CLAIMED, _MEASURED = "#9aa5ad", "#1c9bb3"


def chart(paper: Paper) -> None:
    rows = [(claim, found) for claim in paper.claims if (found := figures(claim.model).get(claim.figure))]
    labels, measured = ["<br>".join(textwrap.wrap(claim.what, 26)) for claim, _ in rows], [found for _, found in rows]
    figure = go.Figure()
    figure.add_bar(
        name="The authors' claim, on their data",
        x=[claim.claimed for claim, _ in rows],
        marker={"color": _CLAIMED, "pattern_shape": "/"},
        text=["" if claim.claimed is None else f"{claim.claimed:.3f}" for claim, _ in rows],
        textposition="outside",
    )
    figure.add_bar(
        name="Measured here, with its 95% interval",
        x=[found["value"] for found in measured],
        error_x={
            "array": [found["high"] - found["value"] for found in measured],
            "arrayminus": [found["value"] - found["low"] for found in measured],
            "color": "#7d8a92",
        },
        marker_color=_MEASURED,
        texttemplate="%{x:.2f}",
        textfont_color="#04171c",
        insidetextanchor="start",
        hovertext=[found["cases"] for found in measured],
    )
    figure.update_traces(y=labels, orientation="h")
    figure.update_layout(
        height=110 + 62 * len(rows),
        margin=dict.fromkeys("lrtb", 0),
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={"range": [0, 1.1], "fixedrange": True},
        yaxis={"autorange": "reversed", "fixedrange": True},
    )
    st.plotly_chart(figure, config={"displayModeBar": False})
    st.markdown(paper.why_they_differ)
    cases = "; ".join(dict.fromkeys(found["cases"] for found in measured))
    few = " † So few groups that the interval is over cases, and too narrow." if "†" in cases else ""
    st.caption(f"Measured on {cases}.{few}")
