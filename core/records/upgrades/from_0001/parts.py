"""The pieces of a 0002 document, as each tool's upgrade collects them."""

from dataclasses import dataclass, field
from typing import Any

from ....contour.fit import Seed
from ....review.proposals import places
from ...codec import decode
from ...documents import Document

NO_OUTLINE = {"kind": "NoOutline", "reason": "These points gave no outline. Move one, or add another."}
_FROM_THE_FILE = (
    "DICOM pixel spacing",
    "DICOM ultrasound region",
    "the file's resolution tag",
    "the slide's metadata",
    "the simulator",
)


@dataclass
class Parts:
    pictures: list[Document] = field(default_factory=list)
    proposals: dict[str, Document] = field(default_factory=dict)
    edits: list[Document] = field(default_factory=list)

    def edit(self, kind: str, **fields: Any) -> None:
        self.edits.append({"kind": kind, **fields})

    def add_picture(self, scan: Document, frame: int, as_opened: Document | None = None) -> int:
        """Gives its number. `as_opened` is the same scan before anyone gave it a scale, where that was kept.

        The pixels are already the chosen frame and pane, and the length of their clip is not known.
        """
        number, own_scale = len(self.pictures) + 1, (as_opened or scan)["scale"]
        if own_scale and own_scale["source"] not in _FROM_THE_FILE:
            own_scale = None
        facts = {name: scan[name] for name in ("name", "settings", "dicom", "simulated", "on_slide")}
        kept = {str(frame): scan["pixels"]}
        stills: Document = {"frame_count": frame + 1, "stills": kept}
        facts |= {"regions": [], "aspect": 1, "distrusted": "", "stained": False}
        self.pictures.append({"number": number, "scale": own_scale, **facts, **stills})
        self.edit("AddPicture", picture=number, frame=frame)
        if scan["scale"] != own_scale:
            self.edit("SetScale", picture=number, pane=None, scale=scan["scale"])
        return number


def as_asked(seeds: list[Document]) -> object:
    """Stored seeds, as they go into a question's name."""
    return places(decode(seeds, tuple[Seed, ...]))
