"""A case as one JSON document, with its pixels kept beside it by digest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from ..histology import edits as histology
from ..histology.field import ApparentScale, Detections, SharedTissue
from ..imaging.scale import Region
from ..imaging.scan import Scale, Scan
from ..ovary import edits as ovary
from ..ovary.section import OvaryProposal, SectionProposal
from ..ovary.sweep import edits as sweep
from ..ovary.sweep.proposal import SweepProposal
from ..reports.tools import TOOLS
from ..review import edits as common
from ..review import follow_up
from ..review.decisions import Decision
from ..review.patient import Patient
from ..review.pictures import Original
from ..review.proposals import NoOutline
from ..review.study import Study
from ..thyroid import edits as thyroid
from ..thyroid.outline import LobeOutline
from .codec import Unreadable, decode, encode, require_keys
from .packed import Packed, PackedScan

VERSION = 2
Document = dict[str, Any]
Pixels = Callable[[str], Packed | None]  # by digest

# Each edit and each proposal is stored with the name of its class.
_PROPOSALS = {
    kind.__name__: kind
    for kind in (
        SectionProposal,
        OvaryProposal,
        SweepProposal,
        Detections,
        ApparentScale,
        SharedTissue,
        LobeOutline,
        NoOutline,
    )
}
_EDITS = {
    name: kind
    for module in (common, follow_up, ovary, sweep, histology, thyroid)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and issubclass(kind, common.Edit)
}
# Proposals and decisions never change, so a draft's next write encodes only the new ones.
_encoded: WeakKeyDictionary[Any, Document] = WeakKeyDictionary()


@dataclass(frozen=True)
class StoredPicture:
    number: int
    name: str
    scale: Scale | None  # the file's own
    settings: dict[str, str]
    dicom: dict[str, str]
    simulated: bool
    on_slide: tuple[int, int, int]
    frame_count: int
    regions: tuple[Region, ...]
    aspect: float
    distrusted: str
    stained: bool
    stills: dict[int, str]  # the digest of each frame that is kept


def stills_of(case: Study) -> dict[str, Scan]:
    """By digest."""
    return {still.digest: still for original in case.originals.values() for still in original.stills.values()}


def to_document(case: Study) -> Document:
    return {
        "version": VERSION,
        "tool": case.tool,
        "pictures": [encode(_stored(number, original)) for number, original in case.originals.items()],
        "proposals": {asked: _once(_with_kind, proposal) for asked, proposal in case.proposals.items()},
        "decisions": [_once(_decision_document, decision) for decision in case.decisions],
    }


def from_document(document: Document, pixels: Pixels) -> Study:
    """Of today's version. No model runs, so other weights cannot change what was concluded."""
    if document.get("version") != VERSION:
        raise Unreadable("a newer version of Echoslide wrote it")
    require_keys(document, "case", "version", "tool", "pictures", "proposals", "decisions")
    if document["tool"] not in TOOLS:
        raise Unreadable(f"it is of the unknown tool {document['tool']}")
    pictures = [decode(stored, StoredPicture) for stored in document["pictures"]]
    case: Study = TOOLS[document["tool"]].case(
        {picture.number: _original(picture, pixels) for picture in pictures},
        {asked: _of_kind(stored, _PROPOSALS) for asked, stored in document["proposals"].items()},
        decisions_of(document),
    )
    _require_whole(case)
    return case


def _require_whole(case: Study) -> None:
    """All that its decisions refer to is there, even those that were undone."""
    frames = {(number, frame) for number, original in case.originals.items() for frame in original.stills}
    for edit in (edit for decision in case.decisions for edit in decision.edits):
        if isinstance(edit, common.AddPicture | common.ChooseFrame) and (edit.picture, edit.frame) not in frames:
            raise Unreadable(f"picture {edit.picture} is missing")
        if isinstance(edit, sweep.FollowClip) and not {(edit.picture, frame) for frame in edit.frames} <= frames:
            raise Unreadable(f"a frame of picture {edit.picture} is missing")
        if isinstance(edit, ovary.MarkFollicle) and edit.seen_with not in case.proposals:
            raise Unreadable(f"what the models proposed for picture {edit.picture} is missing")
    for picture in case.pictures.values():
        if any(asked not in case.proposals for asked, _ in case.questions(picture)):
            raise Unreadable(f"what the models proposed for picture {picture.number} is missing")


def named_by_scans(document: Document) -> tuple[Patient, ...]:
    """Whom its DICOM files name. Format 0001 kept their headers at a depth that differs by tool."""

    def headers(value: Any) -> Iterator[Patient]:
        if isinstance(value, dict) and isinstance(value.get("dicom"), dict):
            yield Patient.from_dicom(value["dicom"])
        elif isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                yield from headers(part)

    return tuple(headers(document.get("pictures", document)))


def decisions_of(document: Document) -> tuple[Decision, ...]:
    return tuple(_decision(stored) for stored in document["decisions"])


def with_decisions(document: Document, decisions: Sequence[Decision]) -> Document:
    return document | {"decisions": [_decision_document(decision) for decision in decisions]}


def _once(work: Callable[[Any], Document], value: Any) -> Document:
    if (document := _encoded.get(value)) is None:
        document = _encoded[value] = work(value)
    return document


def _with_kind(value: Any) -> Document:
    return {"kind": type(value).__name__, **encode(value)}


def _of_kind(stored: Document, kinds: Mapping[str, type[Any]]) -> Any:
    fields = dict(stored)
    if (name := fields.pop("kind", None)) not in kinds:
        raise Unreadable(f"it holds an unknown {name}")
    return decode(fields, kinds[name])


def _decision_document(decision: Decision) -> Document:
    edits = [_with_kind(edit) for edit in decision.edits]
    return {"edits": edits, "by": decision.by, "at": decision.at, "opening": decision.opening}


def _decision(stored: Document) -> Decision:
    require_keys(stored, "decision", "edits", "by", "at", "opening")
    edits = tuple(_of_kind(edit, _EDITS) for edit in stored["edits"])
    return Decision(edits, stored["by"], stored["at"], stored["opening"])


def _stored(number: int, original: Original) -> StoredPicture:
    scan = original.scan
    return StoredPicture(
        number=number,
        name=scan.name,
        scale=scan.scale,
        settings=scan.settings,
        dicom=scan.dicom,
        simulated=scan.simulated,
        on_slide=scan.on_slide,
        frame_count=scan.frame_count,
        regions=scan.regions,
        aspect=scan.aspect,
        distrusted=scan.distrusted,
        stained=scan.stained,
        stills={frame: still.digest for frame, still in original.stills.items()},
    )


def _original(picture: StoredPicture, pixels: Pixels) -> Original:
    found = {frame: packed for frame, digest in picture.stills.items() if (packed := pixels(digest))}
    if not picture.stills or len(found) < len(picture.stills):
        raise Unreadable(f"picture {picture.number} is missing")
    facts = {name: value for name, value in vars(picture).items() if name not in ("number", "stills")}
    stills: dict[int, Scan] = {frame: PackedScan.of(packed, facts) for frame, packed in found.items()}
    return Original(next(iter(stills.values())), stills)
