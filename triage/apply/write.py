"""What every kind of write has to say about itself. The kinds are in `triage.apply.kinds`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import AwareDatetime, BaseModel, Field

from triage.github.errors import Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Entry, Snapshot
from triage.plan import Plan
from triage.timeline.ledger import Ledger


class Dropped(Refused):
    """GitHub answered with success, but left out the value that was sent; or a look-up has ruled the write out."""


class Planned(NamedTuple):
    """A plan, with all else that it takes to turn it into writes."""

    plan: Plan
    ledger: Ledger
    lookups: Lookups
    run: str

    @property
    def snapshot(self) -> Snapshot:
        return self.ledger.snapshot


class Write(BaseModel, ABC):
    """One request that changes an issue. Its fields are what the run record keeps of it."""

    plan_fields: ClassVar[tuple[str, ...]] = ("other_writes",)  # the fields of a plan that it carries out
    events: ClassVar[tuple[str, ...]] = ()  # the GraphQL timeline events that it needs, if `Did` lacks them

    kind: str
    # These are filled in when it is sent.
    issue: int = 0
    run: str = Field("", exclude=True)
    confirmed: bool = False  # otherwise no answer came, and only GitHub knows whether it took effect
    not_before: AwareDatetime | None = None  # by GitHub's clock
    not_after: AwareDatetime | None = None

    @property
    def reverses_our_work(self) -> bool:
        """Whether it takes back earlier work of ours. It is then undone only while the rest of that work stands."""
        return False

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        """The writes of this kind that the plan asks for."""
        yield from ()

    def prepare(self, repository: Repository) -> None:
        """Look up what sending needs. This comes before the last look at the issue, because a look-up can wait."""

    def is_allowed(self, snapshot: Snapshot) -> bool:
        """Whether it may be sent, judged on the last look. Any change by someone else has been ruled out already."""
        return not self.is_done(snapshot)

    @abstractmethod
    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        """Send exactly one request."""

    def note_answer(self, lookups: Lookups) -> None:
        """Note what GitHub's answer has shown, for the rest of the run."""

    def learn_from(self, refusal: Refused, lookups: Lookups) -> bool:
        """Note what a refusal shows. True means that the issue is to be decided again."""
        return isinstance(refusal, Dropped)

    def is_done(self, snapshot: Snapshot) -> bool:
        return any(map(self.explains, snapshot.timeline))

    @abstractmethod
    def explains(self, entry: Entry) -> bool:
        """Whether this write leaves such an entry in the timeline."""

    def reversal(self, entry: Entry) -> "tuple[str, Write] | None":
        """For `triage undo`: words for an entry that this write left, and the write that takes it back."""
        return None

    def request(self, repository: Repository, verb: str, path: str = "", /, **fields: Any) -> Any:
        """Send a REST request to the issue's address, followed by `path`."""
        return repository.client.write(verb, f"{repository.path}/issues/{self.issue}{path}", fields or None)
