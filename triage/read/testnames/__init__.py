"""Reads PyTorch's generated test names back to their templates (playbook rules T1 to T3)."""

from triage.read.testnames.checkout import Checkout
from triage.read.testnames.decoded import DecodedTest
from triage.read.testnames.decoding import decode
from triage.read.testnames.mentions import find_tests

__all__ = ["Checkout", "DecodedTest", "decode", "find_tests"]
