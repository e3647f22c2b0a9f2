"""The configuration folder: `labels.json`, `templates.json`, `playbook.toml` and a model file."""

from triage.config.config import Config
from triage.config.folder import load_config

__all__ = ["Config", "load_config"]
