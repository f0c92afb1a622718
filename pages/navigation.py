"""The pages, and what every one of them shows."""

import functools
from pathlib import Path

import streamlit as st

from ..core.papers.catalogue import PAPERS
from ..core.reports.report import NOTICE
from . import administration, cases, gate, home, inbox, tour
from .histology import page as histopathology
from .papers import page as papers
from .pcos import page as pcos
from .server import access, internals, private
from .server.policy import policy
from .slides import page as slides
from .thyroid import page as thyroid
from .workbench import actions, links
from .workbench.text import errors_shown
from .workbench.workspace import open_workspace

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"
_SCRIPT = f"<script>{Path(__file__).with_name('single_clicks.js').read_text(encoding='utf-8')}</script>"
_DEMO_NOTICE = "This demo stores nothing. Do not upload patients' scans."
_PAGES = {
    "home": ("Echoslide", home.page),
    "inbox": ("Inbox", inbox.page),
    "pcos": ("PCOS", pcos.page),
    "histopathology": ("Histopathology", histopathology.page),
    "slides": ("Whole slides", slides.page),
    "thyroid": ("Thyroid", thyroid.page),
    "cases": ("Cases", cases.page),
    "administration": ("Administration", administration.page),
}


def run() -> None:
    rules, visitor = policy(), access.visitor()
    user = visitor.user
    left_out = ["inbox"] if rules.demo else []
    if rules.demo or (user and not user.administrator):
        left_out.append("administration")
    pages = {
        name: st.Page(draw, title=title, url_path=name, default=name == "home")
        for name, (title, draw) in _PAGES.items()
        if name not in left_out
    }
    of_papers = {
        paper.page: st.Page(functools.partial(papers.show, paper), title=paper.name, url_path=paper.page)
        for paper in PAPERS.values()
    }
    st.session_state[links.PAGES] = pages | of_papers
    current = st.navigation(
        {"": list(pages.values()), "Papers": list(of_papers.values())}, position="top" if user else "hidden"
    )
    st.html(_STYLE)
    if user is None:
        actions.drop()
        gate.way_in(visitor)
        return
    actions.carry_out()
    open_workspace()
    private.start_run()
    st.logo(str(Path(__file__).with_name("icon.svg")))
    st.container(key="title").title(current.title, anchor=False)
    with st.container(key="footer", horizontal=True, vertical_alignment="center", width="content"):
        st.caption(f"{NOTICE} {_DEMO_NOTICE}" if rules.demo else NOTICE, width="content")
        if rules.department:
            gate.way_out(user.name)
        st.html(_SCRIPT, width="content", unsafe_allow_javascript=True)
    with st.container(), errors_shown():
        tour.banner(current.url_path)
    with errors_shown():
        current.run()
    actions.show_refusals()
    internals.forget_vanished_widgets()
