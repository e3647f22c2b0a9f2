"""JSON Schemas of the configuration files, for editors: `python -m triage.config.schemas DIR`."""

import json
import sys
from pathlib import Path

from pydantic import BaseModel

from triage.config.labels import LabelsFile
from triage.config.playbook import Playbook
from triage.config.templates import TemplatesFile
from triage.files import write_atomically

_SHAPES: dict[str, type[BaseModel]] = {
    "labels.json": LabelsFile,
    "templates.json": TemplatesFile,
    "playbook.json": Playbook,
}


def write_schemas(directory: Path) -> None:
    for name, shape in _SHAPES.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **shape.model_json_schema()}
        if shape is Playbook:  # with `extends`, a table may leave any key to the bundled playbook
            for table in schema["$defs"].values():
                if table["title"] != "Cue":
                    table.pop("required", None)
        write_atomically(directory / name, json.dumps(schema, indent=2) + "\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
