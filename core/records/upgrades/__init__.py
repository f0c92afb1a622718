"""Stored documents of earlier formats, brought up to date as they are read. What is stored is never rewritten."""

from dataclasses import replace

from ...review.decisions import Decision
from ...review.edits import Sign
from ...review.study import Study
from ..documents import Document, Pixels, from_document
from .from_0001 import case, recorded


def listing(stored: Document) -> Document:
    """As today's format has it."""
    return stored if "version" in stored else case.listing(stored)


def open_document(stored: Document, listing: Document, pixels: Pixels) -> Study:
    """The case in a document of any format. `listing` is its own, already brought up to date."""
    if "version" in stored:
        return from_document(stored, pixels)
    opened = recorded.with_its_conclusion(from_document(case.document(stored, listing), pixels), listing)
    recorded.require_same_figures(opened, listing["summary"])
    if (reviewer := stored["chart"]["reviewed_by"]) is None:
        return opened
    # Format 0001 kept no digest, and no time but that of the save.
    signature = Decision((Sign(opened.digest),), reviewer, listing["saved_at"], opening=True)
    return replace(opened, decisions=(*opened.decisions, signature))
