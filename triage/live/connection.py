"""Sets up the connection to a repository."""

from triage.apply.kinds import KINDS
from triage.github.client import Client
from triage.github.clock import SYSTEM_CLOCK, Clock
from triage.github.repository import Repository, repository_name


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
