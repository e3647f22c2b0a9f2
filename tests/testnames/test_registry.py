from triage.testnames.registry import RegistryEntry, registry, unlisted


def test_operators_are_found_as_a_test_spells_them():
    operators = registry().by_spelling["operator"]
    assert operators["nn_functional_pad_reflect"] == RegistryEntry("operator", "nn.functional.pad", "reflect")
    assert operators["_foreach_add"] in registry().lists["foreach_binary_op_db"]


def test_a_newer_name_gets_the_dots_of_its_namespace():
    assert unlisted("operator", "_refs_nn_functional_new_op").name == "_refs.nn.functional.new_op"
    assert unlisted("operator", "new_op").name == "new_op"
