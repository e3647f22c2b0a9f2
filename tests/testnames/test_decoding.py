"""Against a sample of the names that torch 2.13 generates; benchmarks/generated_names.py tries them all."""

import json
import random
import shlex
from pathlib import Path

import pytest

from triage.testnames import decode

ROWS = [json.loads(line) for line in Path(__file__).with_name("generated.jsonl").read_text("utf-8").splitlines()]
# Only running the source would settle these: it computes their lists of operators, or the names of their cases.
COMPUTED = ("test_own_", "test_named_norm_fro_", "test_sparse_linalg_cross_")


def is_computed(row):
    return row["name"].partition(".")[2].startswith(COMPUTED)


@pytest.mark.parametrize(
    "form",
    [
        "{0}.{1}",
        "DISABLED {1} (__main__.{0})",
        "test/elsewhere.py::{0}::{1}",
        "FAILED [0.0123s] elsewhere.py::{0}::{1} - AssertionError: 1 != 2 (see a.B)",
        "ERROR: {1} (__main__.{0}.{1})",
    ],
)
def test_t1_every_generated_name_decodes_with_the_source(templates, form):
    for row in ROWS:
        name = form.format(*row["name"].split(".", 1))
        got = decode(name, templates).model_dump(mode="json")
        if is_computed(row):
            assert (got["device"], got["dtypes"], "template" in got["guessed"]) == (row["device"], row["dtypes"], True)
        else:
            assert {field: got[field] for field in row} == row | {"name": name}


def test_t1_device_and_dtypes_need_no_source():
    for row in ROWS:
        if row["template"] != "test_inherited":
            test = decode(row["name"])
            assert (test.name, test.device, list(test.dtypes)) == (row["name"], row["device"], row["dtypes"])


def test_a_bare_method_finds_its_template_or_admits_doubt(templates):
    for row in ROWS:
        test_class, method = row["name"].split(".", 1)
        if row["template"] != "test_inherited" and not test_class.startswith("Unrolled") and not is_computed(row):
            test = decode(method, templates)
            assert (test.template, test.device, test.operator) == (row["template"], row["device"], row.get("operator"))
            assert test.template_class == row["template_class"] or "template_class" in test.guessed


def test_a_job_is_not_a_test():
    test = decode("DISABLED pull / win-vs2022-cpu-py3 / test (default, 1, 3, windows.4xlarge)")
    assert (test.template, test.commands, test.shard, test.platforms) == (None, (), "1 of 3", ("windows",))


def test_a_method_made_by_setattr_still_gets_its_class_file_and_owners(templates):
    test = decode("TestHost.test_made_at_run_time", templates)
    assert (test.file, test.line, test.owners) == ("test/parameters.py", None, ("module: nn",))


def test_any_text_decodes_to_commands_that_a_shell_only_runs(templates):
    pieces = [
        "test_norm",
        "TestShapesCPU",
        "_cpu",
        "_int8",
        "_p_0_5",
        "a.py",
        "(__main__.A)",
        "$(id)",
        "::",
        "DISABLED",
    ]
    pieces += [*" ._'\"`;|&<>()[]\\\n\0é-/,"]
    generator, commands = random.Random(0), 0
    for _ in range(3000):
        for command in decode("".join(generator.choices(pieces, k=8)) + "test_norm_cpu", templates).commands:
            words = shlex.split(command)
            assert shlex.join(words) == command
            assert command.isprintable()
            assert next(word for word in words if not word.startswith("PYTORCH_")) in ("pytest", "python")
            commands += 1
    assert commands > 1000
