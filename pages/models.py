"""Each paper's claim beside what was measured, and each model's card."""

import re

import streamlit as st

from ..core.models.cards import cards, figures

# The claim, then the card and figure that answer it.
_CLAIMS = (
    ("PCONet (Hosain, Mehedi and Kabir 2022): accuracy 0.98", "pconet_paper", "Accuracy, copies of training pictures"),
    ("", "pconet_paper", "Accuracy, unseen groups"),
    ("Its InceptionV3: accuracy 0.97", "inception", "Accuracy, copies of training pictures"),
    ("", "inception", "Accuracy, unseen groups"),
    ("IMFRCNN (Ali Khan and Arputha Rathina 2026): F-score 0.955", "imfrcnn", "F1, pooled"),
    ("Our default detector, for comparison", "mitosis", "F1, pooled"),
    ("Its mAP 0.26", "imfrcnn", "mAP on ICPR12, over box overlaps 0.5 to 0.95"),
    ("Its benign against malignant: accuracy 0.965", "tissue", "Accuracy, cross-validated"),
    ("Thyroid MAP on PCA (Seabra and Fred 2009): 0.90 identified", "matcher", "First of ten, the paper's MAP"),
    ("Our default matcher, for comparison", "matcher", "Right person first of ten"),
)


def page() -> None:
    folders = cards()
    st.write("The papers used other data, so a claim and a measurement are not like for like. Intervals are 95%.")
    rows = [
        {"The authors' claim": claim, "Model": name, "Measured here": title}
        | {"Value": f"{found['value']:.2f} ({found['low']:.2f} to {found['high']:.2f})", "Cases": found["cases"]}
        for claim, name, title in _CLAIMS
        if (found := figures(name).get(title))
    ]
    st.table(rows, hide_index=True)
    st.caption("† So few groups that the interval is over cases, and too narrow.")
    name = st.pills(
        "Model card", list(folders), default="mitosis" if "mitosis" in folders else min(folders), required=True
    )
    text = (folders[name] / "card.md").read_text(encoding="utf-8")
    before, _, after = re.sub("^#", "##", text, flags=re.MULTILINE).partition("![Curves](curves.png)")
    st.markdown(before, anchors=False)
    if after:
        st.image(folders[name] / "curves.png")
        st.markdown(after, anchors=False)
