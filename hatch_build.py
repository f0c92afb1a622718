"""Puts echoslide.py into the wheel as the package's __init__.py."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackageInit(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # In an editable install the copy would hide the checkout, which is why pyproject.toml cannot list it.
        if version != "editable":
            build_data["force_include"]["echoslide.py"] = "__init__.py"
