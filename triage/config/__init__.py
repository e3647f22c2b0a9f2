"""The configuration folder: `labels.json`, `templates.json`, `playbook.toml` and a model file."""

from triage.config.folder import Config, load_config

__all__ = ["Config", "load_config"]
