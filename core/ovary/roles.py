"""Which ovary, and which plane of it, each picture of a case shows."""

from functools import cached_property

from ..imaging.scan import OTHER_SIDE, Scan, Side
from ..review.edits import Edit
from ..review.pictures import CasePicture
from ..review.study import Study
from .edits import FURTHER, OVARIES, PLANES, ROLES, VIEWS, NameSides, SetDiameter, SetView, SetWholeCount


class Roles(Study):
    """An ovary is one of `OVARIES` throughout. Its side is only a title, so nothing is lost by naming it."""

    def view_of(self, picture: CasePicture) -> str | None:
        """One of `ROLES`."""
        chosen = picture.latest(SetView)
        return chosen.view if chosen else None

    def ovary_of(self, picture: CasePicture) -> str | None:
        view = self.view_of(picture) or ""
        return next((ovary for ovary in OVARIES if view.startswith(ovary)), None)

    def plane_of(self, picture: CasePicture) -> str | None:
        """One of `PLANES`."""
        view, ovary = self.view_of(picture), self.ovary_of(picture)
        return view.removeprefix(ovary) if view and ovary else None

    def showing(self, view: str) -> list[CasePicture]:
        return [picture for picture in self.pictures.values() if self.view_of(picture) == view]

    def pictures_of(self, ovary: str) -> list[CasePicture]:
        return [picture for plane in PLANES for picture in self.showing(ovary + plane)]

    @cached_property
    def sides(self) -> dict[str, Side]:
        """By ovary, once they are known."""
        named = self.latest(NameSides)
        return dict(zip(OVARIES, (named.first, OTHER_SIDE[named.first]), strict=True)) if named else {}

    def title(self, ovary: str) -> str:
        return f"{self.sides[ovary].capitalize()} ovary" if self.sides else ovary

    @cached_property
    def views(self) -> dict[str, CasePicture]:
        """The pictures that count, by title."""
        found = {}
        for ovary in OVARIES:
            for picture in self.pictures_of(ovary):
                plane = self.plane_of(picture)
                found[self.title(ovary) + (f", picture {picture.number}" if plane == FURTHER else plane or "")] = (
                    picture
                )
        return found

    def set_view(self, picture: CasePicture, view: str | None) -> list[SetView]:
        """A picture that has the view already changes places with this one."""
        holders = [other for other in self.showing(view) if other.number != picture.number] if view in VIEWS else []
        return [SetView(picture.number, view), *(SetView(other.number, self.view_of(picture)) for other in holders)]

    def set_ovary(self, number: int, ovary: str) -> SetView:
        """As its first plane or, if it has one, a further picture. Only she can say that one is the second plane."""
        return SetView(number, ovary + FURTHER if self.showing(ovary) else ovary)

    def can_name_side(self, picture: CasePicture | None) -> bool:
        """A new picture's side says nothing of which ovary it is, while that of the others is unknown."""
        return bool(self.sides or (picture and self.ovary_of(picture)) or not any(map(self.showing, ROLES)))

    def set_side(self, number: int, side: Side) -> list[Edit]:
        """Correcting the side of all that there is renames the ovary, so that what was typed for it goes along."""
        own = self.ovary_of(self.pictures[number]) if number in self.pictures else None
        named = NameSides(OTHER_SIDE[side] if own == OVARIES[1] else side)
        if not self.sides:
            return [named] if own else [named, self.set_ovary(number, OVARIES[0])]
        (ovary,) = (ovary for ovary in OVARIES if self.sides[ovary] == side)
        if ovary == own:
            return []
        alone = own and len(self.pictures_of(own)) == 1 and not (self.pictures_of(ovary) or self._typed_for(ovary))
        return [named] if alone else [self.set_ovary(number, ovary)]

    def _typed_for(self, ovary: str) -> bool:
        return any(isinstance(edit, SetWholeCount | SetDiameter) and edit.ovary == ovary for edit in self.each(Edit))

    def side_in_header(self, picture: CasePicture) -> Side | None:
        """Where DICOM gives one, and the case does not agree."""
        side = picture.original.scan.laterality
        return None if side == self.sides.get(self.ovary_of(picture) or "") else side

    def _role_on_arrival(self, scan: Scan) -> list[Edit]:
        """By its DICOM side. Without one, the first picture shows the first ovary, and any other waits to be told."""
        side, number = scan.laterality, self.next_number
        if side and self.can_name_side(None):
            return self.set_side(number, side)
        if side and len(self.views) == 1 and not any(map(self._typed_for, OVARIES)):
            # The one picture of unknown side is asked about, in place of all those whose side is known.
            (unknown,) = self.views.values()
            return [SetView(unknown.number, None), NameSides(side), SetView(number, VIEWS[0])]
        # With the sides named, the first ovary would be a guess at one.
        return [] if self.pictures or self.sides else [SetView(number, VIEWS[0])]

    def unfinished(self) -> str | None:
        for number, picture in self.pictures.items():
            if self.view_of(picture) is None:
                return f"Picture {number} is not counted. Say which ovary it shows, or remove it."
        return super().unfinished()
