import json
import os
import secrets
from pathlib import Path

import hypothesis
import numpy as np
import pytest
import sqlalchemy as sa
from PIL import Image

from echoslide.core.cli.main import main
from echoslide.core.settings import read_environment, settings

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def configure(monkeypatch):
    """Sets Echoslide's variables, for this process and those that it starts."""

    def set_variables(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"ECHOSLIDE_{name.upper()}", str(value))
        read_environment()

    yield set_variables
    monkeypatch.undo()
    read_environment()


@pytest.fixture(autouse=True)
def own_home(tmp_path, configure):
    configure(home=tmp_path / "records", key="", weights="", database="")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, configure):
    """Gives a function that moves the test to another empty database of the same kind."""
    server = os.environ.get("ECHOSLIDE_TEST_POSTGRESQL")
    if request.param == "postgresql" and not server:
        pytest.skip("ECHOSLIDE_TEST_POSTGRESQL names no server.")
    engine, names = request.param == "postgresql" and sa.create_engine(server, isolation_level="AUTOCOMMIT"), []

    def fresh():
        if not engine:
            for path in settings().home.glob("records.sqlite*"):
                path.unlink()
            return None
        names.append(f"test_{secrets.token_hex(4)}")
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {names[-1]}")
        return configure(database=engine.url.set(database=names[-1]).render_as_string(False))

    fresh()
    yield fresh
    for name in names:
        with engine.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
        engine.dispose()


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scans, which are not part of the repository."""
    folder = os.environ.get("ECHOSLIDE_TEST_DATA")
    if not folder:
        pytest.skip("ECHOSLIDE_TEST_DATA names no folder of real scans.")
    assert Path(folder).is_dir(), f"ECHOSLIDE_TEST_DATA is {folder}, which is not a folder."
    return Path(folder)


@pytest.fixture
def saved(tmp_path):
    def save(pixels, name="scan.png", **options):
        Image.fromarray(np.asarray(pixels)).save(tmp_path / name, **options)
        return tmp_path / name

    return save


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command. Gives its exit status, and its JSON answers or else its text."""

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["echoslide", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return stop.value.code, [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out + err

    return command
