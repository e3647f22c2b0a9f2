from concurrent.futures import ThreadPoolExecutor

import pytest

from triage.testnames import Checkout, decode

SOURCE = '# Owner(s): ["module: é", \'oncall: b\']\nclass TestA(TestCase):\n    def test_a(self): "\\d"\n'


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_as_people_save_it(tmp_path, encoding, newline):
    (tmp_path / "a.py").write_text(SOURCE, encoding, newline=newline)
    test = decode("TestA.test_a", Checkout(tmp_path))
    assert (test.file, test.line, test.owners) == ("a.py", 3, ("module: é", "oncall: b"))


def test_bad_files_are_passed_over_and_none_is_run(tmp_path):
    (tmp_path / "a.py").write_text(SOURCE + "def (", "utf-8")
    (tmp_path / "b.py").write_bytes(b"class TestA: \xff\xfe")
    (tmp_path / "c.py").symlink_to("missing.py")
    (tmp_path / "d.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n{SOURCE}", "utf-8")
    assert decode("TestA.test_a", Checkout(tmp_path)).file == "d.py"
    assert not (tmp_path / "ran").exists()


def test_a_missing_folder_leaves_the_name_alone(tmp_path):
    assert decode("test_a_cpu", Checkout(tmp_path / "missing")) == decode("test_a_cpu")


def test_only_candidate_files_are_parsed_and_only_once(checkout_of):
    checkout = checkout_of(SOURCE, **{f"test_{number}": SOURCE.replace("TestA", f"T{number}") for number in range(20)})
    with ThreadPoolExecutor(8) as pool:
        files = set(pool.map(lambda _: decode("TestA.test_a", checkout).file, range(32)))
    assert (files, checkout.source.cache_info().misses) == ({"test/test_it.py"}, 1)


def test_of_pytorch_itself_only_the_test_folders_are_searched(tmp_path):
    for folder in ("aten", "torch/testing/_internal"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.py").write_text(SOURCE, "utf-8")
    assert Checkout(tmp_path).files_with("TestA") == ["torch/testing/_internal/a.py"]


def test_classes_that_inherit_in_a_circle(checkout_of):
    checkout = checkout_of(
        "from other import B\nclass A(B): ...", other="from test_it import A\nclass B(A):\n def test_a(s): 1"
    )
    assert decode("A.test_a", checkout).defined_in == "B"
