"""Prints a report, and writes its page."""

from pathlib import Path

import click
from pydantic import BaseModel

from triage.report.document import Document
from triage.report.escape import json_line
from triage.report.render import as_page, as_text
from triage.support.files import write_atomically


def show(data: BaseModel, document: Document, output_format: str, page: Path | None) -> None:
    if output_format == "json":
        click.echo(json_line(data.model_dump(mode="json")))
    else:
        for line in as_text(document):
            click.secho(line, bold=not line.startswith(" "))
    if page:  # last, so that a place that cannot be written loses no figures
        write_atomically(page, as_page(document))
