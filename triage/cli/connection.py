"""The commands' connection to GitHub. Tokens come from the environment: arguments show in the process list."""

import os

from triage.errors import InputError
from triage.github.repository import PUBLIC_API, Repository
from triage.live import connect


def connect_from_environment(repository: str) -> Repository:
    token = os.environ.get("GITHUB_TOKEN", "").strip() or os.environ.get("GH_TOKEN", "").strip()
    if not token:
        raise InputError("There is no GitHub token. Set GITHUB_TOKEN or GH_TOKEN, for example to $(gh auth token).")
    return connect(
        repository,
        token,
        api_url=os.environ.get("GITHUB_API_URL", "").strip() or PUBLIC_API,
        transfer_token=os.environ.get("TRIAGE_TRANSFER_TOKEN", ""),
    )
