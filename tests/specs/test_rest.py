"""The product's requests and the fake's answers, against GitHub's OpenAPI description."""

import json

import pytest
from openapi_schema_validator import OAS30Validator

from tests.fakes.github import rest


@pytest.fixture(scope="module")
def openapi(specs):
    def allow_null(node):
        """GitHub means `nullable` to cover an enum, an allOf or a oneOf too, which OpenAPI 3.0.3 does not."""
        node.pop("discriminator", None)  # a folder's listing is an array, which has no property to go by
        if node.get("nullable") is True and node.keys() & {"enum", "allOf", "oneOf"}:
            return {"nullable": True, "anyOf": [node, {"nullable": True, "enum": [None]}]}
        return node

    return json.loads((specs / "openapi.json").read_text(encoding="utf-8"), object_hook=allow_null)


@pytest.fixture(scope="module")
def exchanges(traffic, openapi):
    requests = [request for request in traffic.requests if request.path != "/graphql"]
    return [(request, openapi["paths"][rest.find_route(request)[0]][request.method.lower()]) for request in requests]


def resolved(openapi, node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return openapi["components"][section][name]


def problems(openapi, schema, value):
    validator = OAS30Validator(schema | {"components": openapi["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def test_every_endpoint_of_the_fake_is_used(exchanges):
    used = {(request.method, rest.find_route(request)[0]) for request, _ in exchanges}
    assert used == {(method, template) for method, template, *_ in rest.ROUTES}


def test_the_products_requests_are_valid(exchanges, openapi):
    for request, operation in exchanges:
        parameters = [resolved(openapi, parameter) for parameter in operation["parameters"]]
        assert request.query.keys() <= {parameter["name"] for parameter in parameters if parameter["in"] == "query"}
        if request.body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            assert not problems(openapi, schema, request.body), request


def test_the_fakes_answers_are_valid(exchanges, openapi):
    assert {request.status for request, _ in exchanges} >= {200, 201, 204, 301, 410}
    for request, operation in exchanges:
        response = resolved(openapi, operation["responses"][str(request.status)])
        if request.status != 204:
            assert not problems(openapi, response["content"]["application/json"]["schema"], request.answer), request


def test_the_check_notices_a_wrong_answer(exchanges, openapi):
    issue = next(
        request.answer for request, _ in exchanges if isinstance(request.answer, dict) and "title" in request.answer
    )
    assert problems(openapi, {"$ref": "#/components/schemas/issue"}, issue | {"locked": "no"})
