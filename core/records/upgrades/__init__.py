"""Stored documents of earlier formats, brought up to date as they are read. What is stored is never rewritten."""

from collections.abc import Mapping

import numpy as np

from ...review.study import Study
from ..documents import Document, from_document


def listing(stored: Document) -> Document:
    """As today's format has it."""
    return stored


def open_document(stored: Document, listing: Document, pixels: Mapping[str, np.ndarray]) -> Study:
    """The case in a document of any format. `listing` is its own, already brought up to date."""
    return from_document(stored, pixels)
