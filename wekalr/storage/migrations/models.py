"""How the fields of older model files differ from today's, by the stored name of their class."""

from dataclasses import replace
from typing import Any

from wekalr.data.features import Feature, Schema
from wekalr.storage.checks.requirements import require_list

# With the value for a file that lacks the field.
ADDED_FIELDS: dict[str, dict[str, Any]] = {
    "Schema": {"counts_empty_columns": False, "missing": (), "date_format": None, "id_name": None},
    "LR2MC": {"_units": None},
    "RPC": {"_units": None},
    "Labelwise": {"_units": None},
    "LinearRanker": {"shared_coef_": {}},
    "Calibrated": {"_pair_corrections": None, "_first_corrections": None},
    "SVM": {"_merges_two_levels": False},
    "AutoRanker": {
        "_tie_coefficients": None,
        "_tie_bias": 0.0,
        "_uses_costs": False,
        "_normal": None,
    },
}


def upgraded(name: str, fields: dict[str, Any], schema: Schema) -> tuple[dict[str, Any], Schema]:
    if name == "WekaFilter":  # its text columns were listed, and its schema had them as numeric
        require_list(texts := fields.pop("_text_columns", []), "_text_columns", str)
        features = [Feature(f.name, "text") if f.name in texts else f for f in schema.features]
        schema = replace(schema, features=tuple(features))
    return fields, schema
