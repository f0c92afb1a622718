"""Which organ and which side a DICOM header speaks of. Where it is silent or says two things, nothing is guessed."""

import re
from typing import Literal

import pydicom

Organ = Literal["ovary", "thyroid"]

_ORGANS: dict[Organ, re.Pattern[str]] = {
    "ovary": re.compile(
        r"\b(ovar|ovair|adnex|(?<!renal )pelvi|gyn(a?e?colog|\b)|uter(us|ine)|follicle|pcos?\b|(trans)?vagin|endocav)",
        re.IGNORECASE,
    ),
    "thyroid": re.compile(r"\b(thyr|tiroid|schilddr|neck\b)", re.IGNORECASE),
}
_DESCRIPTIONS = (
    "BodyPartExamined",
    "StudyDescription",
    "SeriesDescription",
    "ProtocolName",
    "PerformedProcedureStepDescription",
    "ImageComments",
    "TransducerType",
)
_SIDE = re.compile(r"\b(right|left|rt|lt|[rl])\b", re.IGNORECASE)
_SIDED_ORGAN = re.compile(r"\b(ov|ovary|lobe|thyroid|thy)\b", re.IGNORECASE)
_BOTH = re.compile(r"\b(both|bilat\w*|dual)\b", re.IGNORECASE)


def organs(dataset: pydicom.Dataset) -> set[Organ]:
    words = [str(dataset.get(keyword) or "") for keyword in _DESCRIPTIONS]
    words += [str(item.get("CodeMeaning") or "") for item in dataset.get("AnatomicRegionSequence") or ()]
    return {organ for organ, pattern in _ORGANS.items() if pattern.search(" ".join(words).replace("_", " "))}


def laterality(dataset: pydicom.Dataset) -> str:
    """As DICOM codes it. Few scanners fill that in, but some copy a label such as RT OVARY into the image's comment."""
    if coded := dataset.get("ImageLaterality") or dataset.get("Laterality"):
        return str(coded)
    comment = str(dataset.get("ImageComments") or "").replace("_", " ")
    words = [word.upper() for word in _SIDE.findall(comment)]
    # A lone L may stand for length or longitudinal, so it gives no side, though it does cast doubt on one.
    if len({word[0] for word in words}) != 1 or max(map(len, words)) == 1:
        return ""
    return words[0][0] if _SIDED_ORGAN.search(comment) and not _BOTH.search(comment) else ""
