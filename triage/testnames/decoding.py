"""Decodes one test name: from its template when the checkout has it, and otherwise from the name alone."""

from typing import Any

from triage.testnames.checkout import Checkout
from triage.testnames.ci_job import CiJob, read_job
from triage.testnames.commands import TestToRun, rerun_commands
from triage.testnames.decoded import DecodedTest
from triage.testnames.guess import guess
from triage.testnames.pasted import TestReference, parse
from triage.testnames.suffixes import COPY_TESTS
from triage.testnames.trace import home_of_class, trace


def decode(name: str, checkout: Checkout | None = None) -> DecodedTest:
    """Decode the test that a name, title, log line or command refers to.

    Text that names no test is not an error: the result's `template` is then None.
    """
    reference, job = parse(name), read_job(name)
    if reference is None:
        return DecodedTest(name=name, job=job.name, shard=job.shard, platforms=job.platforms)
    return decode_reference(name, reference, job, checkout)


def decode_reference(name: str, reference: TestReference, job: CiJob, checkout: Checkout | None) -> DecodedTest:
    """Decode a name that has already been picked out of its text."""
    fields, case = (checkout and trace(reference, checkout)) or _from_name_alone(reference, checkout)
    fields["guessed"] = tuple(field for field in DecodedTest.model_fields if field in fields["guessed"])
    return DecodedTest(
        name=name,
        test_class=case.test_class or None,
        method=reference.method,
        job=job.name,
        shard=job.shard,
        platforms=job.platforms,
        commands=rerun_commands(case, job.switches),
        **fields,
    )


def _from_name_alone(reference: TestReference, checkout: Checkout | None) -> tuple[dict[str, Any], TestToRun]:
    """Guess the fields of a DecodedTest, and the test to rerun, when no template was found."""
    fields = guess(reference)
    generated = COPY_TESTS not in fields["wrappers"] and "device" not in fields["guessed"]
    device = fields.get("device") if generated else None
    # People write `TestNN.test_add_cpu` for `TestNNCPU.test_add_cpu`. The generator removes TestNN, so a command must
    # not ask for that class.
    test_class = None if device and reference.test_class == fields["template_class"] else reference.test_class
    fields["file"] = reference.file
    # A method that is made by `setattr` has no template, but its class still has a file and owners.
    if checkout and (home := home_of_class(fields["template_class"] or test_class, reference.file, checkout)):
        fields |= {"file": home.file, "owners": home.owners}
    wrapped = set(fields["wrappers"]) - {COPY_TESTS} and fields["template_class"]
    return fields, TestToRun(reference.method, test_class, reference.file if wrapped else fields["file"], device)
