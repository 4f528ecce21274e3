"""The report's types and docs/report.schema.json describe the same file."""

import json
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.setting_state import NOT_SET, WOULD_CHANGE
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._analysis.report_format import ReportSummary
from ansible_collections.nvmefleet.bench.plugins.plugin_utils._history.history_format import HistorySummary

from support.paths import REPOSITORY

NEVER_IN_A_RECORD = {NOT_SET, WOULD_CHANGE}  # Only the audit and --check give these states of a setting.


@pytest.fixture
def schema():
    return json.loads((REPOSITORY / "docs/report.schema.json").read_text())


def resolved(node, definitions):
    """Merge a node of the schema with the definition that it refers to."""
    if "$ref" not in node:
        return node
    base = resolved(definitions[node["$ref"].rpartition("/")[2]], definitions)
    required = base.get("required", []) + node.get("required", [])
    return base | node | {"required": required, "properties": base.get("properties", {}) | node.get("properties", {})}


def disagreements(hint, node, definitions, path="report"):
    """Yield each field and each choice that only the type has, or only the schema."""
    node, origin, parts = resolved(node, definitions), get_origin(hint), get_args(hint)
    required, properties = set(node.get("required", ())), node.get("properties", {})
    named = required | properties.keys()
    if is_typeddict(hint):
        fields = get_type_hints(hint)
        yield from (f"{path}.{name}" for name in (fields.keys() ^ named) | (required & hint.__optional_keys__))
        for name, field in fields.items():
            yield from disagreements(field, properties.get(name, {}), definitions, f"{path}.{name}")
    elif type(None) in parts:
        yield from disagreements(parts[0], node, definitions, path)
    elif origin is list:
        yield from disagreements(parts[0], node.get("items", {}), definitions, f"{path}[]")
    elif origin is dict:
        yield from (f"{path}.{name}" for name in named and named ^ set(get_args(parts[0])))
        yield from disagreements(parts[1], node.get("additionalProperties", {}), definitions, f"{path}.*")
    elif "enum" in node:
        choices = set(parts if origin is Literal else ()) - NEVER_IN_A_RECORD
        yield from (f"{path}={choice}" for choice in choices ^ set(node["enum"]))
    else:
        yield from (f"{path}.{name}" for name in named)


def test_the_types_and_the_schema_have_the_same_fields_and_choices(schema):
    assert sorted(disagreements(ReportSummary, schema, schema["$defs"])) == []


def test_a_field_or_a_choice_on_one_side_only_is_noticed(schema):
    definitions = schema["$defs"]
    definitions["check"]["required"].remove("reason")
    definitions["check"]["properties"]["result"]["enum"].append("maybe")
    definitions["drive"]["properties"]["colour"] = {}
    definitions["drive"]["required"].append("driver")
    assert sorted(disagreements(ReportSummary, schema, definitions)) == [
        "report.checks[].reason",
        "report.checks[].result=maybe",
        "report.drives[].colour",
        "report.drives[].driver",
    ]


def test_the_historys_types_and_schema_agree_too():
    schema = json.loads((REPOSITORY / "docs/history.schema.json").read_text())
    assert sorted(disagreements(HistorySummary, schema, schema["$defs"])) == []
