"""Typing the columns that are left as features."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from wekalr.data.dataset import unused_name
from wekalr.data.features import Feature, Schema
from wekalr.data.sparse import is_numbered, zeros
from wekalr.errors import listed, shown
from wekalr.io import headers
from wekalr.io.formats.tables import tools
from wekalr.io.layouts.column_types import as_nominal
from wekalr.io.layouts.roles import Roles
from wekalr.io.layouts.spellings import slips
from wekalr.io.raw_table import Column


def feature_columns(roles: Roles, answers: Sequence[Column]) -> list[Column]:
    """Return the free columns, but for those that a survey tool has added beside the `answers`."""
    if roles.kept is not None:
        kept = set(roles.kept)
        return [column for column in roles.free if column in kept]
    is_export = roles.table.is_export or bool(answers)
    left_out = {
        column: None
        for column in roles.free
        if column.is_index
        or (column.is_metadata and is_export)
        or (answers and tools.belongs_to(column, answers[0]))
    }
    if left_out:
        names = listed(column.header for column in left_out)
        roles.table.notes.append(f"The export's own columns are left out: {names} (`keep=`).")
    return [column for column in roles.free if column not in left_out]


def typed_features(
    roles: Roles, columns: Sequence[Column], mends_slips: bool
) -> dict[str, pd.Series]:
    """Return the features by name. One that cannot be typed adds to the problems."""
    features: dict[str, pd.Series] = {}
    missing_words: dict[str, list[str]] = {}
    stay_sparse = not roles.options.missing_texts
    for column in columns:
        if column.is_sparse and stay_sparse and column not in roles.nominal:
            features[column.header] = column.values
            continue
        with roles.problems.collected():
            if column.is_raw and not column.header:
                cause = f"column {column.place + 1} has values but no name"
                raise roles.table.header_error(cause, {"ignore": [""]})
            values = roles.typed(column)
            if mends_slips:
                values = _without_slips(roles, column, values)
            features[unused_name(headers.plain_name(column.header), features)] = values
            if column not in roles.nominal and values.dtype.kind != "f" and values.isna().any():
                for word in roles.types.missing_words(column):
                    missing_words.setdefault(word, []).append(column.header)
    for word, names in missing_words.items():
        roles.table.notes.append(f"The text {shown(word)} is read as missing, in {listed(names)}.")
    return features


def _without_slips(roles: Roles, column: Column, values: pd.Series) -> pd.Series:
    """Mend slips of letter case in a feature. Only the typed text of a survey has those."""
    is_literal = column.is_as_is or column.is_nominal or column in roles.nominal
    if is_literal or not column.is_raw or not isinstance(values.dtype, pd.CategoricalDtype):
        return values
    texts = roles.types.categories(roles.types.blank_out(column, roles.options.missing_texts))
    usual_of = slips({text: count for text, count in texts.counts.items() if text})
    if not usual_of:
        return values
    odd, usual = next(iter(usual_of.items()))
    roles.table.notes.append(
        f"Values of {shown(column.header)} that differ only in case, like {shown(odd)} and "
        f"{shown(usual)}, are read as one (`nominal=`)."
    )
    return as_nominal(texts.map(lambda text: text and usual_of.get(text, text)))


def features_for_model(roles: Roles, schema: Schema) -> dict[str, pd.Series]:
    """Return just a model's features, each with the type that it had in training."""
    candidates = [column for column in (*roles.free, roles.id_column) if column]
    by_name = {headers.plain_name(column.header): column for column in candidates}
    absent = [name for name in schema.names if name not in by_name]
    if roles.table.absent_is_zero and all(map(is_numbered, absent)):
        by_name |= {name: Column(name, zeros(len(roles.table.lines))) for name in absent}
        absent = []
    if len(absent) == 1:
        cause = f"the column {shown(absent[0])}, which was used in training, is missing"
        raise roles.table.header_error(cause)
    if absent:
        cause = f"the columns {listed(absent, 100)}, which were used in training, are missing"
        raise roles.table.header_error(cause)
    roles.take([by_name[name] for name in schema.names])
    features = {}
    for feature in schema.features:
        column = _as_in_training(by_name[feature.name], feature)
        if feature.kind in ("nominal", "text"):
            roles.nominal.append(column)
        with roles.problems.collected():
            features[feature.name] = roles.typed(column, feature.levels)
    return features


def _as_in_training(column: Column, feature: Feature) -> Column:
    """Return the column such that it gives its value labels if the model knows those."""
    if not column.value_labels:
        return column
    knows_labels = not set(feature.levels).isdisjoint(column.value_labels.values())
    return replace(column, is_nominal=knows_labels)
