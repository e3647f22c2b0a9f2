"""What the model may say under one configuration. The prompt, the schema and the reading of an answer share it."""

from triage.assessment import Severity
from triage.config import Config
from triage.config.labels import Label

GENERAL_QUEUE = "general"
SUFFICIENT = "sufficient"  # the report can be reproduced
LACKING = "lacking"  # the report needs a reproduction


def catalogue(config: Config) -> list[Label]:
    """The labels to choose from, queues aside, in an order that no file's order changes."""
    labels = (label for name, label in config.proposable.items() if not config.queue_of(name))
    return sorted(labels, key=lambda label: label.name.casefold())


def area_prefix(config: Config) -> str:
    """What the areas' names begin with. The catalogue says it once, which saves two tokens a label."""
    first = next(iter(config.playbook.labels.areas), "")
    return first[:-1] if first.endswith("*") and "*" not in first[:-1] else ""


def sub_queues(config: Config) -> list[str]:
    distributed = config.playbook.distributed
    names = distributed.sub_queues if distributed and distributed.second_level else ()
    return [name for name in names if config.label(name)]


def findings(config: Config) -> dict[str, str]:
    """Each finding that some step acts on, with its meaning. A name is a `Severity` or an assessment's field."""
    playbook = config.playbook
    meanings: dict[str, str] = {
        Severity.CRASH: "a segfault, abort or illegal memory access, not an ordinary exception",
        Severity.SILENTLY_WRONG: "wrong results with no error" + (", not rounding" if playbook.numerics else ""),
        Severity.REGRESSION: "it worked in an earlier version",
        Severity.INTERNAL_ASSERT: "an assertion inside the project failed",
        Severity.VULNERABILITY: "a security flaw that an attacker could use",
        Severity.WIDESPREAD: "the issue shows that many users or a core component are hit",
    }
    if sub_queues(config):
        meanings[Severity.MULTI_NODE_HANG] = "a job on several machines hangs"
        meanings[Severity.CORRUPT_CHECKPOINT] = "a checkpoint is corrupted"
    if numerics := playbook.numerics:
        meanings["edge_case"] = (
            "about extreme values, NaN or Inf from extreme inputs, or precision between devices or number types"
        )
        meanings["from_fuzzer"] = "a fuzzer found it"
        if numerics.close:
            meanings["expected_numerics"] = "an edge_case in which the docs expect every stated difference"
    if playbook.compiler and playbook.distributed:
        meanings["compiled_collective"] = "the compiler mishandles a distributed operation"
    if playbook.release:
        meanings["works_on_release"] = "the newest release that it names works, and only other builds fail"
    return meanings
