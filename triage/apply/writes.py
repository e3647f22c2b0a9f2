"""The earlier home of a name in `label_setup`."""

from triage.apply.label_setup import create_label as create_label
