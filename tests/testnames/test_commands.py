import shlex
import subprocess
import sys

import pytest

from triage.testnames import decode

# Makes the same names as torch's generator would, so that pytest itself can judge the commands.
RUNNABLE = """
import unittest

def parametrize(*_): return lambda test: test
dtypes = parametrize

def instantiate_device_type_tests(template, scope):
    cases = ["test_a_cpu_int8", "test_a_cpu_int8_bool", "test_b_cpu_float8_e5m2", "test_b_cpu_float8_e5m2fnuz"]
    cases += ["test_c_m_U_cpu", "test_c_m_u_cpu"]
    name = scope.pop(template.__name__).__name__ + "CPU"
    scope[name] = type(name, (unittest.TestCase,), dict.fromkeys(cases, lambda self: None))

class TestA:
    def test_a(self, device, dtypes): ...
    def test_b(self, device, dtype): ...
    @parametrize("m", ["U", "u"])
    def test_c(self, device, m): ...

class TestACPUExtra(TestA): ...

class TestB(unittest.TestCase):
    def test_add(self): ...
    def test_addmm(self): ...
    def test_it(self): ...

instantiate_device_type_tests(TestACPUExtra, globals())
instantiate_device_type_tests(TestA, globals())
"""


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("TestACPU.test_a_cpu_int8", 2),
        ("TestACPU.test_b_cpu_float8_e5m2", 2),
        ("TestACPU.test_c_m_U_cpu", 1),
        ("TestB.test_add", 2),
        ("TestB.test_it", 1),
    ],
)
def test_t2_each_pytest_command_selects_one_test(checkout_of, name, count):
    checkout = checkout_of(RUNNABLE)
    commands = [shlex.split(command) for command in decode(name, checkout).commands if "run_test" not in command]
    assert len(commands) == count
    for words in commands:
        done = subprocess.run(
            [sys.executable, "-m", *words[words.index("pytest") :], "--collect-only", "-q"],
            cwd=checkout.path,
            capture_output=True,
            text=True,
        )
        selected = [line for line in done.stdout.splitlines() if "::" in line]
        assert selected == ["test/test_it.py::" + name.replace(".", "::")]


def test_run_test_takes_the_file_without_folder_or_ending(templates):
    assert decode("CpuTests.test_tiled_tile_8_cpu", templates).commands[-1] == (
        "python test/run_test.py -i compiler/lowering "
        "-k 'CpuTests and test_tiled_tile_8_cpu and not test_tiled_tile_8_cpu_'"
    )


def test_a_template_stands_for_all_its_cases(templates):
    assert decode("TestShapes.test_matmul", templates).commands[0] == (
        "pytest test/parameters.py -k 'TestShapes and test_matmul'"
    )
