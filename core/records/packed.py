"""Stored pictures, each decoded only when it is first looked at, so that a case of many fields opens quickly."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from ..imaging.io.pictures import png, read_picture
from ..imaging.scan import Scale, Scan
from .key import Damaged


@dataclass(frozen=True, eq=False)
class Packed:
    png: bytes
    digest: str  # that its pixels must have

    @property
    def shape(self) -> tuple[int, int, int]:
        width, height = struct.unpack_from(">II", self.png, 16)
        return height, width, 3

    @cached_property
    def pixels(self) -> np.ndarray:
        scan = read_picture("", self.png)
        if scan.digest != self.digest:
            raise Damaged("A picture of this case")
        return scan.pixels


class PackedScan(Scan):
    """One that is made by `dataclasses.replace` has its pixels as any scan does, and no `packed`."""

    packed: Packed | None = None

    @classmethod
    def of(cls, packed: Packed, facts: Mapping[str, Any]) -> "PackedScan":
        scan = cls.__new__(cls)
        vars(scan).update(facts, packed=packed, digest=packed.digest, shape=packed.shape)
        return scan

    @cached_property
    def pixels(self) -> np.ndarray:
        assert self.packed
        return self.packed.pixels

    def _rescaled(self, scale: Scale) -> Scan:
        if self.packed is None:
            return super()._rescaled(scale)
        facts = {each.name: getattr(self, each.name) for each in fields(Scan) if each.name != "pixels"}
        return self.of(self.packed, facts | {"scale": scale})


def png_of(scan: Scan) -> bytes:
    return scan.packed.png if isinstance(scan, PackedScan) and scan.packed else png(scan.pixels)
