"""The product's documents and the fake's answers, against GitHub's GraphQL schema."""

import pytest
from graphql import build_schema, execute_sync, find_breaking_changes, parse, validate

from tests.fakes.github.graph import SCHEMA
from triage.github import queries

DOCUMENTS = {name: text for name, text in vars(queries).items() if name.isupper() and not name.startswith("_")}


@pytest.fixture(scope="module")
def published(specs):
    return build_schema((specs / "schema.graphql").read_text(encoding="utf-8"), assume_valid=True)


@pytest.fixture(scope="module")
def exchanges(traffic):
    return [request for request in traffic.requests if request.path == "/graphql"]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_document_is_valid_and_used(published, exchanges, name):
    assert validate(published, parse(DOCUMENTS[name])) == []
    assert DOCUMENTS[name] in {request.body["query"] for request in exchanges}


def test_the_fakes_schema_is_a_part_of_githubs(published):
    assert [change.description for change in find_breaking_changes(SCHEMA, published)] == []


def test_the_variables_and_the_fakes_answers_fit_githubs_types(published, exchanges):
    """Executed over an answer, the published schema must give that answer back."""

    def type_of(value, _info, abstract):
        return value.get("__typename") or {"Node": "Issue"}[abstract.name]

    for request in exchanges:
        document, data = parse(request.body["query"]), request.answer["data"]
        result = execute_sync(
            published, document, data, variable_values=request.body["variables"], type_resolver=type_of
        )
        assert (result.errors, result.data) == (None, data)
