"""`playbook.toml`: each step's settings, in the playbook's order. A step whose table is absent is off."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from triage.assessment import Frozen, Probability
from triage.config.cues import Evidence, Signal
from triage.config.labels import LabelName
from triage.config.related import RelatedIssues

Repository = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]
Names = tuple[LabelName, ...]
LowerCase = tuple[Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)], ...]


class Project(Frozen):
    name: str = "this project"
    packages: LowerCase = Field((), description="Names that the project's version follows in a report.")
    environment_markers: tuple[str, ...] = Field((), description="Text that begins an environment dump.")
    protected_titles: tuple[str, ...] = Field((), description="Title prefixes of issues that are only labelled (A11).")


class Labels(Frozen):
    marker: LabelName = Field("bot-triaged", description="Added with any change (6).")
    triaged: LabelName | None = Field(None, description="Added when triage is complete (7).")
    review: LabelName = Field("triage review", description="Asks a person to decide (A8).")
    areas: Names = Field((), description="Patterns of the labels that name a part of the project (4a).")
    types: Names = Field((), description="Labels of which an issue gets one; the most specific first (4b).")
    always_typed: bool = Field(
        False, description="A clear kind gets its likeliest type, however seldom history has one."
    )
    kinds: dict[Literal["bug", "feature", "docs", "question"], Names] = Field(
        {}, description="The labels that mean each kind of issue, so that history can teach the kind."
    )
    forbidden: Names = Field((), description="Patterns of the labels that are never applied (A2).")
    grave: Names = Field((), description="The labels that people give to grave issues, so that history can teach 5a.")
    needs_reproduction: Names = Field(
        (), description="The labels that people give when they need a reproduction, so that history can teach 1.55."
    )
    mislabeled: Names = Field((), description="The labels by which people tell the digest that the bot was wrong.")
    routed: Names = Field((), description="Patterns of the labels that put an issue out of bounds (0).")
    aliases: dict[LabelName, LabelName] = Field({}, description="Labels that count as another (2.5d).")
    signals: dict[Signal, LabelName] = Field({}, description="The label that a signal adds (4c).")


class Certainty(Frozen):
    target_precision: Probability = Field(0.8, description="Each label's cut-off is derived from this.")
    finding: Probability = Field(0.5, description="To act on a severity, an edge case or a language model's label.")
    cue: Probability = Field(0.6, description="To add a label on the cues' word alone.")
    queue: Probability = Field(0.6, description="To settle the queue.")
    request: Probability = Field(0.7, description="To ask the reporter for more.")
    grave: Probability = Field(
        0.3, description="To flag an issue that resembles grave ones (5a). Lower buries fewer and flags more."
    )
    close: Probability = 0.9
    transfer: Probability = 0.9


class Questions(Frozen):
    close: bool = Field(False, description="Point clear usage questions elsewhere and close them (1a).")
    ask_when_unclear: bool = Field(False, description="Ask for more when the kind is unclear (1b).")


class Downloads(Frozen):
    endings: LowerCase = ()
    hosts: LowerCase = Field((), description="File-sharing hosts, subdomains included.")
    hub_hosts: LowerCase = Field((), description="Model hubs: only their resolve/, blob/ and tree/ addresses count.")
    trusted_hosts: LowerCase = Field((), description="Hosts, or hosts with a path, whose links always stay.")
    log_archives: LowerCase = Field((), description="Patterns of the file names that hold logs, whose links stay.")
    notice: str = "[Link removed - external file downloads are not permitted for security reasons]"


class Reproduction(Frozen):
    ask: bool = Field(False, description="Ask for a script when a bug cannot be reproduced (1.55).")


class Numerics(Frozen):
    label: LabelName
    fuzzer_label: LabelName | None = None
    close: bool = Field(False, description="Close behaviour that the docs describe as expected (1.6c).")


class Transfer(Frozen):
    targets: tuple[Repository, ...] = ()


class Compiler(Frozen):
    queue: LabelName
    components: Names = Field((), description="The areas that name a part of the compiler (2.5c).")
    last_resort: LabelName


class Queues(Frozen):
    redirects: Names = Field((), description="Teams that take an issue over (3a).")


class Distributed(Frozen):
    queue: LabelName
    second_level: bool = True
    sub_queues: dict[LabelName, Names] = Field(description="Each sub-queue, with the modules that belong to it.")
    default: LabelName
    shared_modules: Names = Field((), description="Modules that any sub-queue may get.")
    request_labels: Names = Field((), description="What a request may get besides.")
    types: dict[LabelName, LabelName] = Field({}, description="Types that this team knows under another name.")

    @model_validator(mode="after")
    def _default_is_listed(self) -> Self:
        if self.default not in self.sub_queues:
            raise ValueError("default must be one of sub_queues")
        return self

    @property
    def modules(self) -> tuple[str, ...]:
        return (*(module for modules in self.sub_queues.values() for module in modules), *self.shared_modules)


class Tests(Frozen):
    label: LabelName
    devices: dict[str, LabelName] = {}
    platforms: dict[str, LabelName] = Field({}, description="The label for the platform of a failing job.")
    stand_ins: LowerCase = Field((), description="Platforms that run another device's tests under that device's name.")
    no_owner: Names = Field((), description="What a test file's owner line says when it has none.")


class ReleaseFlag(Frozen):
    label: LabelName
    priority_label: LabelName | None = Field(None, description="Opens gate 2 when a person adds it.")


class Waiting(Frozen):
    days: Annotated[int, Field(ge=1, le=3650)] = 14
    label: LabelName | None = Field(None, description="Goes on with a request, and comes off with the answer.")
    close_after_days: Annotated[int, Field(ge=1, le=3650)] | None = Field(
        None, description="Close an issue whose request has gone unanswered for this long. A reply reopens it."
    )


class LocalModel(Frozen):
    bundled: bool = Field(False, description="Use the bundled PyTorch model when the folder has none.")


class LanguageModel(Frozen):
    guidance: str = Field("", description="The project's own advice, placed in the fixed prefix.")
    timeout_seconds: Annotated[float, Field(gt=0, le=3600)] = 30
    context_tokens: Annotated[int, Field(ge=1024)] | None = Field(
        None, description="The size of the model's context, when the prompt has to be fitted to a small one."
    )
    input_price: Annotated[float, Field(ge=0, description="Dollars a million tokens, for evaluate.")] = 0.10
    output_price: Annotated[float, Field(ge=0)] = 0.50


class Playbook(Frozen):
    """Each step's settings. A step whose table is absent is off."""

    format_version: Literal[1] = 1
    extends: Literal["pytorch"] | None = Field(None, description="Start from the bundled playbook.")
    project: Project = Project()
    labels: Labels = Labels()
    certainty: Certainty = Certainty()
    questions: Questions = Questions()
    downloads: Downloads = Downloads()
    reproduction: Reproduction = Reproduction()
    numerics: Numerics | None = None
    transfer: Transfer = Transfer()
    compiler: Compiler | None = None
    queues: Queues = Queues()
    distributed: Distributed | None = None
    tests: Tests | None = None
    release: ReleaseFlag | None = None
    waiting: Waiting = Waiting()
    related: RelatedIssues = RelatedIssues()
    model: LocalModel = LocalModel()
    language_model: LanguageModel = LanguageModel()
    evidence: Evidence = Evidence()

    @property
    def queue_labels(self) -> tuple[str, ...]:
        """Every first-level queue but the general one."""
        special = [step.queue for step in (self.compiler, self.distributed) if step]
        return tuple(dict.fromkeys([*special, *self.queues.redirects]))

    @property
    def own_labels(self) -> tuple[str, ...]:
        """The labels that only a step adds, never a classifier. `labels.json` need not list them."""
        names = [self.labels.marker, self.labels.triaged, self.labels.review, self.release and self.release.label]
        return tuple(name for name in names if isinstance(name, str))

    @property
    def step_labels(self) -> tuple[str, ...]:
        """Every label that a step adds by name."""
        names: list[str | None] = [*self.own_labels, *self.queue_labels]
        if self.numerics:
            names += [self.numerics.label, self.numerics.fuzzer_label]
        if self.compiler:
            names.append(self.compiler.last_resort)
        if self.distributed and self.distributed.second_level:
            names += self.distributed.sub_queues
        return tuple(name for name in names if name)
