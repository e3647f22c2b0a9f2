"""Traces PyTorch's generated test names back to the source that made them (playbook rules T1 to T3).

CI reports names such as `TestCommonCPU.test_out_add_cpu_float32`, which are in no file. torch generates them from a
*template*, here the method `TestCommon.test_out`, once for each operator, device and dtype. A name's *stem* is what is
left without its device, dtypes and wrappers, here `test_out_add`.

Start at `decoding`. It uses the other modules in this order:

    pasted    finds the names in an issue, a log line or a command
    registry  knows the devices, dtypes, operators and wrappers that a name can hold
    checkout  finds and parses the source of a class, and never runs it
    template  reads what a test method's decorators add to its name
    trace     chooses the template that explains a name best
    mistakes  finds the mistakes in that template which look like hardware faults
    commands  reads the CI job, and writes the commands that rerun the test
"""

from triage.testnames.checkout import Checkout
from triage.testnames.decoding import DecodedTest, decode, find_tests

__all__ = ["Checkout", "DecodedTest", "decode", "find_tests"]
