from tests.classify.llm.support import other_repository, pytorch
from triage.assessment import Assessment, Severity
from triage.classify.llm.prompt import area_prefix, catalogue, findings


def test_the_catalogue_is_sorted_and_holds_nothing_forbidden(tmp_path):
    config = other_repository(tmp_path, ["b", "P1", "A", "bot-triaged"], '[labels]\nforbidden = ["p*"]')

    assert [label.name for label in catalogue(config)] == ["A", "b"]


def test_every_finding_has_a_place_in_an_assessment():
    assert set(findings(pytorch())) <= {*Severity, *Assessment.model_fields}


def test_areas_listed_by_name_share_no_prefix(tmp_path):
    assert area_prefix(other_repository(tmp_path, playbook='[labels]\nareas = ["parser", "lexer"]')) == ""
    assert area_prefix(pytorch()) == "module: "
