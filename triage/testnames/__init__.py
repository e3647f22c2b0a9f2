"""Reads PyTorch's generated test names back to their templates (playbook rules T1 to T3)."""

from triage.testnames.checkout import Checkout
from triage.testnames.decoded import DecodedTest
from triage.testnames.decoding import decode
from triage.testnames.mentions import find_tests

__all__ = ["Checkout", "DecodedTest", "decode", "find_tests"]
