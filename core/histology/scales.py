"""The scales of a case's fields: giving them, and doubting them by the size of the nuclei."""

from collections.abc import Iterator
from functools import cached_property

from ..imaging.scan import Scale
from ..review.edits import SetScale
from ..review.pictures import CasePicture
from ..review.proposals import question
from ..review.study import Question, Study
from .edits import ConfirmScale
from .field import ApparentScale, um_per_px
from .nuclei import apparent_um_per_px, doubted_together, scale_is_doubtful


class Scales(Study):
    def questions(self, picture: CasePicture) -> Iterator[Question]:
        if picture.scan.scale and not _scale_is_confirmed(picture):
            stated = um_per_px(picture.scan.scale)
            yield _nuclei(picture), lambda: ApparentScale(apparent_um_per_px(picture.still.pixels, stated))

    @cached_property
    def misfits(self) -> dict[int, float]:
        """The pictures whose nuclei do not fit their scale, each with the µm per pixel that they would fit."""
        found: dict[int, float] = {}
        for stated, alike in self._measured_by_scale().items():
            if together := doubted_together(list(alike.values()), stated):
                found |= dict.fromkeys(alike, together)
            else:
                found |= {number: own for number, own in alike.items() if scale_is_doubtful(own, stated)}
        return found

    def _measured_by_scale(self) -> dict[float, dict[int, float]]:
        """For each stated µm per pixel, the one that each picture's nuclei suggest."""
        found: dict[float, dict[int, float]] = {}
        for number, picture in self.pictures.items():
            apparent = self.proposals.get(_nuclei(picture)) if picture.scan.scale else None
            if apparent and apparent.um_per_px:
                found.setdefault(um_per_px(picture.scan.scale), {})[number] = apparent.um_per_px
        return found

    def doubted_alike(self, picture: CasePicture) -> list[CasePicture]:
        """A doubtful picture, and those whose scale is doubted together with its own."""
        return [self.pictures[n] for n in self.doubtful if self.misfits[n] == self.misfits[picture.number]]

    @cached_property
    def doubtful(self) -> list[int]:
        """Those of them whose scale she has not confirmed."""
        return [number for number in self.misfits if not _scale_is_confirmed(self.pictures[number])]

    def confirm_scale(self, picture: CasePicture) -> ConfirmScale:
        assert picture.scan.scale
        return ConfirmScale(picture.number, picture.scan.scale.mm_per_px)

    def set_scale(self, picture: CasePicture, scale: Scale | None) -> list[SetScale]:
        """A scale goes to this picture, and to those of its size that have none."""
        unscaled = [other for other in self._of_its_size(picture) if scale and not other.scan.scale]
        return [each.set_scale(scale) for each in (picture, *unscaled)]

    @cached_property
    def last_scaled(self) -> CasePicture | None:
        """The picture that was last given a scale, while it has one."""
        given = (self.pictures.get(edit.picture) for edit in reversed(self.each(SetScale)))
        return next((picture for picture in given if picture and picture.given_scale), None)

    def scaled_otherwise(self) -> list[CasePicture]:
        """Those of its size that were given another scale, and may need the same correction."""
        if not ((last := self.last_scaled) and (given := last.given_scale)):
            return []
        others = (other for other in self._of_its_size(last) if not _scale_is_confirmed(other))
        return [other for other in others if other.given_scale and other.given_scale.mm_per_px != given.mm_per_px]

    def _of_its_size(self, picture: CasePicture) -> list[CasePicture]:
        others = (other for other in self.pictures.values() if other.number != picture.number)
        return [other for other in others if other.still.shape == picture.still.shape]

    def unfinished(self) -> str | None:
        for number, picture in self.pictures.items():
            if number in self.doubtful:
                return (
                    f"Field {number} is not counted: its nuclei suggest about {self.misfits[number]:.2g} µm per pixel. "
                    "Confirm or correct its scale, or remove the field."
                )
            if picture.scan.scale is None:
                return f"Field {number} has no scale, and is not counted. Give it one, or remove it."
        if others := self.scaled_otherwise():
            return f"Field {others[0].number} has another scale than the one last given. Correct it, or confirm it."
        return super().unfinished()


def _scale_is_confirmed(picture: CasePicture) -> bool:
    scale = picture.scan.scale
    return any(scale and edit.mm_per_px == scale.mm_per_px for edit in picture.each(ConfirmScale))


def _nuclei(picture: CasePicture) -> str:
    return question("nuclei", picture.still.digest, um_per_px(picture.scan.scale))
