"""The folders under weights/: an exported network and the facts that go with it."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..errors import EchoslideError
from ..settings import settings

SHIPPED = Path(__file__).parents[2] / "weights"
FACTS = "model.json"


def folder_of(name: str) -> Path:
    own = settings().weights
    if own and not own.is_dir():
        raise EchoslideError(f"ECHOSLIDE_WEIGHTS names {own}, which is not a folder.")
    return own / name if own and (own / name).is_dir() else SHIPPED / name


def load(name: str) -> tuple[bytes, dict[str, Any]]:
    """A model's file and its facts, checked against each other."""
    folder = folder_of(name)
    remedy = f"Reinstall Echoslide, or rebuild it with `echoslide train {name}`."
    try:
        facts = json.loads((folder / FACTS).read_bytes())
        content = (folder / facts["file"]).read_bytes()
        whole = hashlib.sha256(content).hexdigest() == facts["sha256"]
    except OSError as error:
        raise EchoslideError(f"The weights of the {name} model are missing. {remedy}") from error
    except (ValueError, KeyError, TypeError):
        whole = False
    if not whole:
        raise EchoslideError(f"The weights of the {name} model are damaged. {remedy}")
    return content, facts


def save(folder: Path, file: str, content: bytes, facts: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file).write_bytes(content)
    facts = facts | {"file": file, "sha256": hashlib.sha256(content).hexdigest()}
    (folder / FACTS).write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")


def version(facts: dict[str, Any]) -> str:
    """Of the network and all that goes with it, such as its threshold."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]
