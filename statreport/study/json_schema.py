"""A JSON Schema of the study file, with which an editor completes and checks it."""

import json
from collections.abc import Iterable
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from statreport.study import spellings, variations
from statreport.study.options import Study
from statreport.study.validation_options import as_table

Schema = dict[str, Any]
NONE = {"const": variations.UNDONE}
TEXT = {"type": "string"}
ENTRIES = {
    "models": (variations.OF_A_COLUMN, []),
    "outcomes": (variations.OF_AN_OUTCOME, ["name", "formula"]),
    "sensitivity": (("name", *variations.VARIABLE), ["name"]),
}
"""The keys that an entry may have, and those that it must."""


class _AsWritten(GenerateJsonSchema):
    """Pydantic describes a value once our validators have tidied it. This adds the forms that they accept."""

    def function_before_schema(self, schema: Any) -> Schema:
        tidied = self.generate_inner(schema["schema"])
        match schema["function"]["function"]:
            case spellings.Listed.func:
                others = [part["items"] for part in tidied.get("anyOf", [tidied]) if "items" in part]
            case spellings.Word.func:
                others = [NONE] if _may_be_none(schema) else []
            case spellings.level_text:
                others = [{"type": ["number", "boolean"]}]
            case spellings.named_rules:
                others = [TEXT, {"type": "array", "items": TEXT}]
            case validator:
                others = [TEXT] if validator is as_table else []
        return {"anyOf": [tidied, *others]} if others else tidied

    def nullable_schema(self, schema: Any) -> Schema:
        """TOML has no null."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> Schema:
        return (
            self.generate_inner(schema["schema"]) if schema.get("default") is None else super().default_schema(schema)
        )

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _may_be_none(schema: Any) -> bool:
    return schema["type"] == "nullable" or ("schema" in schema and _may_be_none(schema["schema"]))


def study_schema() -> Schema:
    schema = Study.model_json_schema(schema_generator=_AsWritten)
    options = schema["properties"]
    for key, (allowed, required) in ENTRIES.items():
        options[key]["items"] = _entry(options, allowed, required)
    options["format"] = {"type": "integer", "description": "the version of the study file's format"}
    options["resolved"] = {"type": "object", "description": "what a run found and wrote"}
    return schema


def _entry(options: Schema, allowed: Iterable[str], required: list[str]) -> Schema:
    def key(name: str) -> Schema:
        if name == "role":
            return {"enum": list(variations.ROLES), "description": "primary, secondary or harm"}
        return {"anyOf": [{"$ref": f"#/properties/{name}"}, NONE], "description": options[name]["description"]}

    keys = {name: key(name) for name in allowed}
    return {"type": "object", "properties": keys, "required": required, "additionalProperties": False}


def schema_file() -> bytes:
    return (json.dumps(study_schema(), indent=1) + "\n").encode()
