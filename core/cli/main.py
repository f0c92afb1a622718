"""The `echoslide` command."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import EchoslideError
from ..settings import override
from . import histology, images, models, pacs, records, thyroid

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Demo = Annotated[bool, typer.Option("--demo", help="For visitors: no sign-in, nothing stored, no real records.")]
Samples = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Offer its images as samples.")]
Slides = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="Offer its whole slides.")]


@app.callback(invoke_without_command=True)
def default(context: typer.Context, demo: Demo = False, samples: Samples = None, slides: Slides = None) -> None:
    """Research software for ovarian ultrasound, breast histopathology and thyroid biometrics. Not a medical device.

    With no command, starts the web app.
    """
    override(demo=demo, samples=samples, slides=slides)
    if context.invoked_subcommand is None:
        serve()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback, this needs sign-in or --demo.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, show_default="8501, or the next free one")] = None,
    demo: Demo = False,
    samples: Samples = None,
    slides: Slides = None,
    scheduler: Annotated[str | None, typer.Option(help="Analyse whole slides on this Dask cluster.")] = None,
    secrets: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Sign-in settings, in TOML.")
    ] = None,
    receive: Annotated[int | None, typer.Option(min=1, max=65535, help="Also take DICOM on this port.")] = None,
    receive_host: pacs.ReceiveHost = pacs.LOOPBACK,
    senders: pacs.Senders = None,
) -> None:
    """Start the web app."""
    from streamlit.web import cli

    override(demo=demo, samples=samples, slides=slides, scheduler=scheduler)
    options = {"server.address": host, "server.port": port, "secrets.files": secrets and secrets.resolve()}
    # By the path of app.py, so that Streamlit reads the safe defaults that lie beside it.
    script = Path(__file__).parents[2] / "app.py"
    if not receive and (senders or receive_host != pacs.LOOPBACK):
        raise EchoslideError("--sender and --receive-host need --receive with a port.")
    with pacs.receiving(receive_host, receive, senders) if receive else contextlib.nullcontext():
        cli.main(["run", str(script), *(f"--{name}={value}" for name, value in options.items() if value)], "streamlit")


for command in (
    images.inspect, images.pcos, histology.mitosis, histology.tissue,
    thyroid.contour, thyroid.enroll, thyroid.identify, thyroid.verify,
    pacs.receive, pacs.inbox, pacs.send,
    records.people, records.forget, records.cases, records.revisions, records.export, records.delete,
    records.training_set, records.audit, records.backup, records.restore,
    models.train, models.evaluate,
):  # fmt: skip
    app.command()(command)


def main() -> None:
    try:
        app()
    except (EchoslideError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
