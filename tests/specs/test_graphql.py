"""The product's documents and the fake's answers, against GitHub's GraphQL schema."""

import re
from pathlib import Path

import pytest
from graphql import build_schema, execute_sync, find_breaking_changes, parse, validate

from tests.fakes.github.graph import SCHEMA


@pytest.fixture(scope="module")
def published(specs):
    return build_schema((specs / "schema.graphql").read_text(encoding="utf-8"), assume_valid=True)


@pytest.fixture(scope="module")
def exchanges(traffic):
    return [request for request in traffic.requests if request.path == "/graphql"]


def test_each_document_is_valid(published, exchanges):
    """The fake validates every document of every test by its own schema, and the next test ties that to GitHub's."""
    documents = {request.body["query"] for request in exchanges}
    assert documents and [error for document in documents for error in validate(published, parse(document))] == []


def test_the_traffic_holds_every_operation_of_the_product(exchanges):
    sources = "".join(path.read_text("utf-8") for path in (Path(__file__).parents[2] / "triage").rglob("*.py"))
    written = set(re.findall(r'"(?:query|mutation) ([A-Z]\w+)', sources))
    assert written and written <= {re.match(r"\s*\w+ ?(\w*)", request.body["query"])[1] for request in exchanges}


def test_the_fakes_schema_is_a_part_of_githubs(published):
    assert [change.description for change in find_breaking_changes(SCHEMA, published)] == []


def test_the_variables_and_the_fakes_answers_fit_githubs_types(published, exchanges):
    """Executed over an answer, the published schema must give that answer back."""

    def type_of(value, _info, abstract):
        return (
            value.get("__typename")
            or {"Node": "Issue", "IssueOrPullRequest": "Issue", "SearchResultItem": "Issue", "Assignee": "User"}[
                abstract.name
            ]
        )

    def by_alias(source, info, **_):
        return source.get(info.path.key)

    for request in exchanges:
        document, data = parse(request.body["query"]), request.answer["data"]
        result = execute_sync(
            published,
            document,
            data,
            variable_values=request.body["variables"],
            type_resolver=type_of,
            field_resolver=by_alias,
        )
        assert (result.errors, result.data) == (None, data)
