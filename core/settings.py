"""What the environment and the command line set. It is read once, here."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs


@dataclass(frozen=True)
class Settings:
    """Each field is the variable ECHOSLIDE_ and its name in capitals."""

    home: Path  # the records folder
    key: str | None = field(repr=False)  # in place of the key file
    database: str | None = field(repr=False)  # a PostgreSQL URL, in place of SQLite
    weights: Path | None  # the user's own models, which go before the shipped ones
    demo: bool
    samples: Path | None
    slides: Path | None
    scheduler: str | None


_current: Settings | None = None


def settings() -> Settings:
    return _current or read_environment()


def read_environment() -> Settings:
    """Take the settings from the environment as it is now. An empty variable counts as not set."""

    def text(name: str) -> str | None:
        return os.environ.get(f"ECHOSLIDE_{name}") or None

    def folder(name: str) -> Path | None:
        named = text(name)
        return Path(named) if named else None

    global _current
    _current = Settings(
        home=folder("HOME") or Path(platformdirs.user_data_dir("echoslide")),
        key=text("KEY"),
        database=text("DATABASE"),
        weights=folder("WEIGHTS"),
        demo=text("DEMO") not in (None, "0"),
        samples=folder("SAMPLES"),
        slides=folder("SLIDES"),
        scheduler=text("SCHEDULER"),
    )
    return _current


def override(**options: Any) -> None:
    """Let a command's options, by the names of the fields, overrule the environment. Those not given change nothing."""
    global _current
    _current = replace(settings(), **{name: value for name, value in options.items() if value})
