"""Connects to a repository, and finds its latest release."""

import re
from collections.abc import Callable

from triage.apply.kinds import KINDS
from triage.github.budget import SYSTEM_CLOCK, Clock
from triage.github.client import Client
from triage.github.repository import Repository, repository_name
from triage.read.versions import Release, parse_release_context


def connect(
    repository: str,
    token: str,
    *,
    api_url: str,
    transfer_token: str = "",
    clock: Clock = SYSTEM_CLOCK,
    timeout: float = 30,
) -> Repository:
    """It sends no request. Close the result, or use it in a `with`."""
    name, client = repository_name(repository), Client(token, api_url, clock, timeout)
    has_one_token = transfer_token.strip() in ("", token.strip())
    transfer_client = client if has_one_token else Client(transfer_token, api_url, clock, timeout)
    return Repository(name, client, transfer_client, clock, tuple(event for kind in KINDS for event in kind.events))


_FINAL_TAG = re.compile(r"(?:[a-z_]+[-/])?v?(\d{1,9})\.(\d{1,9})(?:\.\d+)*(?:\.post\d+)?", re.IGNORECASE)


def resolve_release(repository: Repository, context: str, warn: Callable[[str], None]) -> Release | None:
    if context.strip().lower() != "latest":
        return parse_release_context(context)
    release = latest_release(repository)
    if release is None:
        warn(f"{repository.name} has no published release, so rule 5b is off.")
    return release


def latest_release(repository: Repository) -> Release | None:
    """The highest published version. GitHub's own "latest" may be a patch to an older one."""
    records = repository.client.get(f"{repository.path}/releases", per_page=30)
    tags = (
        _FINAL_TAG.fullmatch(record["tag_name"]) for record in records if not (record["draft"] or record["prerelease"])
    )
    newest = max(((int(tag[1]), int(tag[2])) for tag in tags if tag), default=None)
    return Release(*newest) if newest else None
