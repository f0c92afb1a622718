"""The audit trail, erasure and backup."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

import streamlit as st
from starlette.responses import FileResponse

from ..core.records import audit, backup, patients
from ..core.reports.report import moment
from ..core.settings import settings
from .server import records
from .server.access import user
from .thyroid.people import erasure
from .viewer import pictures

_MOST_LISTED = 1000


def page() -> None:
    user().require_administrator("open this page")
    left, right = st.columns([3, 2], gap="medium")
    with right:
        st.subheader("Erasure", anchor=False)
        st.caption("Removes a person's templates, cases, drafts and images. Earlier backups still hold them.")
        erasure(records.store(), patients.everyone(records.store()))
        st.subheader("Backup", anchor=False)
        st.caption(f"One encrypted file of all records. {backup.KEY_ADVICE}")
        if st.button("Download a backup", icon=":material/download:"):
            _download_backup()
    with left:
        st.subheader("Audit trail", anchor=False)
        trail = audit.trail(records.store(), user(), _MOST_LISTED)
        titles = {"at": "UTC", "by": "By", "action": "Action", "person": "Person", "what": "Detail"}
        st.dataframe([entry | {"at": moment(entry["at"])} for entry in trail], hide_index=True, column_config=titles)
        st.caption(f"The newest {_MOST_LISTED}. `echoslide audit` gives all.")


def _download_backup() -> None:
    folder = tempfile.TemporaryDirectory(dir=settings().home)  # removed once the download's address lets go of it
    name = f"echoslide-{datetime.now(UTC):%Y%m%d-%H%M}.backup"
    backup.backup(records.store(), Path(folder.name, name), user())
    pictures.download(name, lambda: FileResponse(Path(folder.name, name)))
