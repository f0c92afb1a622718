"""The small typed changes that people make to a case. These are common to all tools, and each tool adds its own.

Their class and field names are part of the stored format.
"""

from dataclasses import dataclass
from datetime import date

from ..contour.fit import Seed
from ..imaging.scan import Box, Scale, Side
from .patient import Patient

LONGEST_NOTE = 5000


@dataclass(frozen=True, eq=False)
class Edit:
    def words(self) -> str:
        """For the log. Nothing in them may identify the patient."""
        raise NotImplementedError

    def identifiers(self) -> str:
        """What the log adds where identifiers are wanted."""
        return ""


@dataclass(frozen=True, eq=False)
class PictureEdit(Edit):
    picture: int  # its number in the case, which is never given to another


@dataclass(frozen=True)
class Undo(Edit):
    def words(self) -> str:
        return "undid"


@dataclass(frozen=True)
class Redo(Edit):
    def words(self) -> str:
        return "redid"


@dataclass(frozen=True)
class Sign(Edit):
    digest: str  # `Study.digest`
    name: str = ""  # of the signer, where their account does not give it

    def words(self) -> str:
        return "signed"


@dataclass(frozen=True)
class DescribedCorrection(Edit):
    """A line of the log of a case from format 0001, which kept corrections as text."""

    text: str

    def words(self) -> str:
        return self.text


@dataclass(frozen=True)
class SetPatient(Edit):
    patient: Patient

    def words(self) -> str:
        return "set the patient" if self.patient != Patient() else "cleared the patient"

    def identifiers(self) -> str:
        return self.patient.label


@dataclass(frozen=True)
class SetExamDate(Edit):
    day: date | None

    def words(self) -> str:
        return "set the date of the examination" if self.day else "cleared the date of the examination"

    def identifiers(self) -> str:
        return str(self.day or "")


@dataclass(frozen=True)
class SetNote(Edit):
    text: str

    def words(self) -> str:
        return "wrote the note" if self.text else "cleared the note"

    def identifiers(self) -> str:
        return self.text  # an earlier note may have been replaced just because it named someone


@dataclass(frozen=True)
class AddPicture(PictureEdit):
    frame: int  # that it opens on

    def words(self) -> str:
        return "added it"


@dataclass(frozen=True)
class RemovePicture(PictureEdit):
    def words(self) -> str:
        return "removed it"


@dataclass(frozen=True)
class ChooseFrame(PictureEdit):
    frame: int  # from 0

    def words(self) -> str:
        return f"chose frame {self.frame + 1}"


@dataclass(frozen=True)
class ChoosePane(PictureEdit):
    pane: Side | None

    def words(self) -> str:
        return f"chose the {self.pane} pane" if self.pane else "chose the whole screen"


@dataclass(frozen=True)
class SetScale(PictureEdit):
    pane: Side | None  # that was on screen
    scale: Scale | None  # None goes back to the file's own

    def words(self) -> str:
        if self.scale is None:
            return "cleared the scale that was set"
        return f"set the scale to {self.scale.pixel_text} per pixel, from {self.scale.source}"


@dataclass(frozen=True)
class SeedEdit(PictureEdit):
    """All of the points that an outline is fitted to."""

    frame: int
    pane: Side | None
    seeds: tuple[Seed, ...]


@dataclass(frozen=True)
class SetSeeds(SeedEdit):
    """Of the picture's organ."""

    def words(self) -> str:
        pins = sum(seed.pin is not None for seed in self.seeds)
        return (
            f"set the outline's points: {len(self.seeds)}, with {pins} pinned" if self.seeds else "cleared the outline"
        )


@dataclass(frozen=True)
class Redact(PictureEdit):
    """Black out a box in every export of this picture, or stop doing so."""

    box: Box
    hidden: bool

    def words(self) -> str:
        left, top, right, bottom = self.box
        return f"{'hid' if self.hidden else 'uncovered'} the box from {left},{top} to {right - 1},{bottom - 1}"
