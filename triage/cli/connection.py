"""Connects a command to a repository, and loads the configuration for it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

import click

from triage.assemble import ClassifierSettings
from triage.auto import Cache, Listener, RelearningFailed, blaming_own_files, committed_files
from triage.cli import options
from triage.config import Config, load_config
from triage.config.overlay import OWN_FOLDER, OwnFiles, lay_over
from triage.github.repository import PUBLIC_API, Repository
from triage.live import connect
from triage.report.escape import plain
from triage.support.errors import InputError


def connect_from_environment(repository: str) -> Repository:
    """Tokens come from the environment, since arguments show in the process list."""
    token = os.environ.get("GITHUB_TOKEN", "").strip() or os.environ.get("GH_TOKEN", "").strip()
    if not token:
        raise InputError("There is no GitHub token. Set GITHUB_TOKEN or GH_TOKEN, for example to $(gh auth token).")
    return connect(repository, token, api_url=_api_url(), transfer_token=os.environ.get("TRIAGE_TRANSFER_TOKEN", ""))


@contextmanager
def open_repository(
    name: str, config_dir: Path | None, settings: ClassifierSettings
) -> Iterator[tuple[Repository, Config, ClassifierSettings]]:
    """Connect, and load what `--config` names. In auto mode, the settings then name the model that was learned."""
    with connect_from_environment(name) as repository:
        if not options.is_auto(config_dir):
            yield repository, load_config(config_dir), settings
            return
        files, cache = own_files(repository, config_dir), _cache_for(repository)
        _refresh(cache, repository, files, settings)
        config = lay_over(cache.derived, files)
        with blaming_own_files(repository, config):
            yield repository, config, replace(settings, model_path=settings.model_path or cache.model)


def own_files(repository: Repository, config_dir: Path) -> OwnFiles:
    """The files that add to the derived settings: those of the given folder, or else those on the default branch."""
    if config_dir == options.AUTO:
        return OwnFiles(committed_files(repository).texts, repository.name / OWN_FOLDER)
    return OwnFiles.on_disk(config_dir)


def _api_url() -> str:
    return os.environ.get("GITHUB_API_URL", "").strip() or PUBLIC_API


def _cache_for(repository: Repository) -> Cache:
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "issue-triage-action")
    try:
        root.mkdir(parents=True, exist_ok=True)
        root.chmod(0o700)  # it may hold the issues of a private repository
    except OSError as error:
        raise InputError(f"Cannot keep a cache in {root}: {error.strerror}. Set XDG_CACHE_HOME elsewhere.") from None
    host, name = (quote(part.casefold(), safe="") for part in (urlsplit(_api_url()).netloc, repository.name))
    return Cache(root / host / name / "learned")


def _refresh(cache: Cache, repository: Repository, files: OwnFiles, settings: ClassifierSettings) -> None:
    with options.progress_bar("Deriving and learning") as show:

        def log(line: str) -> None:
            show("Deriving and learning")
            click.echo(plain(line), sys.stderr)  # which the bar has redirected, to keep the line above itself

        listener = Listener(options.warn, log, on_export=partial(show, "Exporting issues"))
        try:
            cache.refresh(repository, files, settings, listener)
        except RelearningFailed as error:
            options.warn(str(error))
