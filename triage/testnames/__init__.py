"""Traces PyTorch's generated test names back to the source that made them (playbook rules T1 to T3).

CI reports names such as `TestCommonCPU.test_out_add_cpu_float32`, which are in no file. torch generates them from a
*template*, here the method `TestCommon.test_out`, once for each operator, device and dtype. A name's *stem* is what is
left without its device, dtypes and wrappers, here `test_out_add`.

Start at `decoding`, which decodes one name into the `DecodedTest` of `decoded`.

Finding names in text:
    mentions     chooses the failing tests among the names in an issue
    pasted       recognises a name in a title, a log line or a command
    ci_job       reads the CI job, shard and platforms
Reading a name alone:
    guess        splits a name when its template is not at hand
    suffixes     splits off the device, dtypes and wrappers
    registry     lists torch's operators, modules, optimizers and dtypes; `regenerate` renews the list
Reading the source, which is never run:
    checkout     finds the files that define a class or a test
    source       parses one file
    template     reads a test method's decorators
    expressions  works out the decorators' arguments, using the objects in `standins`
Matching a name with the source:
    trace        chooses the template that explains the name best, on the scale in `costs`
    derivations  lists the classes that the test could have come from
    name_parts   matches the text that each decorator adds
Advising the maintainer:
    commands     writes the commands that rerun the test
    mistakes     finds mistakes in a template that look like hardware faults
"""

from triage.testnames.checkout import Checkout
from triage.testnames.decoding import DecodedTest, decode
from triage.testnames.mentions import find_tests

__all__ = ["Checkout", "DecodedTest", "decode", "find_tests"]
