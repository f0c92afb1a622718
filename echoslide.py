"""Ovarian ultrasound, mitosis counting and outlines from clicks: `pcos`, `mitoses` and `outline`.

This file makes a checkout importable as `echoslide`, and the wheel installs it as the package's `__init__.py`.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from echoslide.core.errors import EchoslideError
    from echoslide.core.library.histology import mitoses
    from echoslide.core.library.ovary import pcos
    from echoslide.core.library.result import Result
    from echoslide.core.library.thyroid import outline

__version__ = "0.1.0"
__all__ = ["EchoslideError", "Result", "mitoses", "outline", "pcos"]
__path__ = [str(Path(__file__).parent)]

# Every command imports this file, so each name is imported only when it is first used.
_HOMES = {
    "EchoslideError": "errors",
    "Result": "library.result",
    "mitoses": "library.histology",
    "outline": "library.thyroid",
    "pcos": "library.ovary",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'echoslide' has no attribute {name!r}")
    return getattr(import_module(f"echoslide.core.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
