"""One stateful fake GitHub, REST and GraphQL, on loopback.

with FakeGitHub() as github:  # FakeGitHub(SystemClock()) for a client in another process
    repository = github.add_repository("pytorch/pytorch", labels=["bot-triaged", "triaged"])
    issue = repository.open_issue("Title", "Body")
    payload = github.payload("opened", issue)
    ...  # run the product against github.url with WORKFLOW_TOKEN
    assert issue.labels == [...] and len(github.writes) == 1
"""

from tests.fakes.github.clock import SimulatedClock
from tests.fakes.github.faults import Fault
from tests.fakes.github.server import APP_TOKEN, PERSONAL_TOKEN, READ_ONLY_TOKEN, WORKFLOW_TOKEN, FakeGitHub

__all__ = ["APP_TOKEN", "PERSONAL_TOKEN", "READ_ONLY_TOKEN", "WORKFLOW_TOKEN", "FakeGitHub", "Fault", "SimulatedClock"]
