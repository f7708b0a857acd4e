"""A JSON Schema of specs, with the installed plugins' names and options."""

import json
from typing import Any

from simbench.authoring.catalogue import Description, catalogue
from simbench.suites.loading import SuiteSpec

TABLES = {
    "dataset": "DatasetTable",
    "encoder": "EncoderTable",
    "transform": "TransformTable",
    "facet": "FacetTable",
    "sampler": "SamplingTable",
    "learner": "AlgorithmTable",
    "score": "ScoreTable",
}
NAMED_BY_TABLE = {"encoder": "encoders", "sampler": "samplings", "learner": "algorithms"}


def spec_schema() -> dict[str, Any]:
    schema, plugins = SuiteSpec.model_json_schema(), [plugin for plugin in catalogue() if not plugin.problem]
    schema |= {
        "title": "Spec",
        "required": [],
        "oneOf": [{"required": ["dataset", "algorithms"]}, {"required": ["studies"]}],
    }
    definitions = schema["$defs"]
    for kind, name in TABLES.items():
        table, own = definitions[name], [plugin for plugin in plugins if plugin.kind == kind]
        use = {"anyOf": [{"enum": [plugin.use for plugin in own]}, {"type": "string", "pattern": ":"}]}
        table["properties"]["use"] = use | {"description": table["properties"]["use"]["description"]}
        options = {plugin.use: _options(plugin, table, definitions) for plugin in own}
        table["allOf"] = [
            {"if": {"properties": {"use": {"const": key}}, "required": ["use"]}, "then": then}
            for key, then in options.items()
        ]
        definitions[name] = {"anyOf": [use, {"type": "null"}, table]}  # a bare name, or YAML's empty table
        if kind in NAMED_BY_TABLE:
            tables = schema["properties"][NAMED_BY_TABLE[kind]]
            tables["properties"] = {
                key: {"allOf": [tables["additionalProperties"]], "if": {"not": {"required": ["use"]}}, "then": then}
                for key, then in options.items()
            }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


def _options(plugin: Description, table: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Add the plugin's options to the definitions, and give a reference to them."""
    key = f"{plugin.kind}-{plugin.use}".replace(":", "-")
    own = json.loads(json.dumps(plugin.schema).replace("#/$defs/", f"#/$defs/{key}/$defs/"))
    own["properties"] = dict.fromkeys(table["properties"], True) | own.get("properties", {})
    if plugin.kind == "learner":  # a required option may stand in `grid` or `tune`
        own.pop("required", None)
    definitions[key] = own | {"description": plugin.help}
    return {"$ref": f"#/$defs/{key}"}
