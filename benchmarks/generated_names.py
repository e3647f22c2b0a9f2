"""Measures test-name decoding against torch's real generator, and on a corpus's DISABLED titles.

    python benchmarks/generated_names.py TORCH_PYTHON CORPUS [--rerun N] [--write-fixture]

TORCH_PYTHON has torch, pytest and expecttest. Exits 1 when a name is misread without being marked as a guess, or a
command selects wrongly.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from triage.read.issues import read_issues
from triage.support.files import write_atomically
from triage.testnames import Checkout, decode, find_tests

TESTS = Path(__file__).parent.parent / "tests/testnames"
TEMPLATES = TESTS / "checkout"
FIXTURE_ROWS_A_TEMPLATE = 8


def generated(python):
    done = subprocess.run([python, TESTS / "generate_names.py", TEMPLATES], stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def score(title, rows, checkout, fields=None):
    """Print how many names are read rightly. Return how many are misread without being marked as a guess."""
    misses, unadmitted = [], 0
    for row in rows:
        got = decode(row["name"], checkout).model_dump(mode="json")
        if wrong := {field: got[field] for field in fields or row if got[field] != row.get(field)}:
            misses.append(f"  {row} read as {wrong}")
            unadmitted += not got["guessed"]
    print(f"{title}: {len(rows) - len(misses):,} of {len(rows):,}", *misses[:10], sep="\n")
    return unadmitted


def by_template(rows):
    """Each template's names, in a seeded order."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["template_class"], row["template"], row["name"].startswith(("Dynamic", "Unrolled"))].append(row)
    return [random.Random(0).sample(group, len(group)) for group in groups.values()]


def rerun(python, rows, count):
    """Runs printed pytest commands in a shell, first for names that begin another or hold odd characters."""
    rows = [row for row in rows if row["device"] in ("cpu", None)]
    names = sorted(row["name"].lower() for row in rows)
    confusable = {name for name, following in pairwise(names) if following.startswith(name)}
    confusable |= {name for name in names if re.search(r"[ \[(:]", name)}
    chosen = [min(group, key=lambda row: row["name"].lower() not in confusable) for group in by_template(rows)]
    chosen.sort(key=lambda row: row["name"].lower() not in confusable)
    environment = os.environ | {
        "PATH": f"{Path(python).absolute().parent}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_ADDOPTS": f"-v -p no:cacheprovider -c {os.devnull} --rootdir . --noconftest",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    checkout, results = Checkout(TEMPLATES), []
    for row in chosen[:count]:
        for command in decode(row["name"], checkout).commands:
            if "run_test.py" not in command:  # only a PyTorch checkout has it
                done = subprocess.run(command, shell=True, cwd=TEMPLATES, env=environment, capture_output=True)
                ran = re.findall(r"\.py::(\w+)::(.+?)(?: <- \S+)? (?:PASSED|SKIPPED|XFAIL)", done.stdout.decode())
                results.append([".".join(test) for test in ran] == [row["name"]])
                if not results[-1]:
                    print(f"  {command} ran {ran}")
    print(f"commands that ran just their test: {sum(results)} of {len(results)}")
    return results.count(False)


def corpus(path):
    issues = list(read_issues(path))
    tests = [decode(issue.title) for issue in issues if issue.title.startswith("DISABLED")]
    print(f"DISABLED titles read: {len(tests):,}")
    for field in ("template", "device", "dtypes", "operator", "wrappers", "job"):
        count = sum(bool(getattr(test, field)) for test in tests)
        print(f"  with {field}: {count:,} ({count / len(tests):.1%})")
    seconds = defaultdict(list)
    for issue in filter(lambda issue: issue.body, issues):
        start = time.process_time()
        found = find_tests(issue.title, issue.body)
        seconds["names a test" if found else "names none"].append(time.process_time() - start)
    for kind, times in seconds.items():
        print(f"find_tests, an issue with a body that {kind}: mean {sum(times) / len(times) * 1000:.3f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("torch_python")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rerun", type=int, default=20, metavar="N", help="tests whose commands are run")
    parser.add_argument("--write-fixture", action="store_true", help="renew the default suite's sample of names")
    options = parser.parse_args()
    rows = generated(options.torch_python)
    if options.write_fixture:
        sample = [row for group in by_template(rows) for row in group[:FIXTURE_ROWS_A_TEMPLATE]]
        write_atomically(TESTS / "generated.jsonl", "".join(json.dumps(row) + "\n" for row in sample))
    misses = score("with the source, every field", rows, Checkout(TEMPLATES))
    # The generator adds nothing to an inherited test's name, so there only the source shows the device.
    suffixed = [row for row in rows if row["template"] != "test_inherited"]
    misses += score("without it, device and dtypes", suffixed, None, ("device", "dtypes"))
    misses += rerun(options.torch_python, rows, options.rerun)
    corpus(options.corpus)
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
