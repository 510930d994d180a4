"""What speaks against taking some columns as features beside the rankings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wekalr._utils.types import Array
from wekalr.errors import listed
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.problems import Keywords
from wekalr.io.raw_table import Column
from wekalr.io.suggestions import people
from wekalr.io.suggestions.leaks import leaks
from wekalr.io.suggestions.questions import family_of
from wekalr.io.suggestions.vocabulary import place_in
from wekalr.io.suggestions.wording import Heading
from wekalr.io.words import words_of

_KEEP = "If it is a feature, list the features with `keep=`, or start its header with as-is:"
_LOOKS_LIKE = {
    "weights": "sampling weights; say so with `weights=`",
    "counts": "counts of people; say so with `counts=`",
    "group": "an id; say so with `id=` or `group=`, or leave it out with `ignore=`",
}


@dataclass(frozen=True)
class Objection:
    columns: list[Column]
    cause: str
    remedy: Keywords


def misplaced_people(
    types: ColumnTypes, features: Sequence[Column], has_costs: bool
) -> Iterator[Objection]:
    """Yield an objection to each feature that looks like weights, counts or an id."""
    used = set[str]()
    for column in features:
        if option := people.option_for(types, column, has_costs):
            cause = (
                f"the column {listed([column.header])} looks like {_LOOKS_LIKE[option]}. {_KEEP}"
            )
            remedy = {"ignore": [column.header]} if option in used else {option: column.header}
            used.add(option)
            yield Objection([column], cause, remedy)


def repeated_answers(
    types: ColumnTypes,
    features: Sequence[Column],
    ignored: Sequence[Column],
    y: Array,
    labels: list[str],
) -> Iterator[Objection]:
    """Yield an objection to each feature, or family of them, that gives the answer away.

    The `ignored` columns may complete a family, of which the rest still does that.
    """
    for family in leaks(types, [*features, *ignored], y, labels):
        if columns := [column for column in family if column not in ignored]:
            names = [column.header for column in columns]
            cause = f"the column {listed(names[:1])} repeats the answer"
            if len(names) > 1:
                cause += f", with {listed(names[1:])}"
            cause += f", so a model would only read it back. `ignore=` leaves it out. {_KEEP}"
            questions = {column.question if column.item else "" for column in columns}
            is_one_question = len(columns) > 1 and len(questions) == 1 and "" not in questions
            yield Objection(
                columns, cause, {"ignore": list(questions) if is_one_question else names}
            )


def rest_of_question(
    types: ColumnTypes, features: Sequence[Column], answers: Sequence[Column]
) -> Iterator[Objection]:
    """Yield an objection to a question's other columns, which tell what the chosen ones are not."""
    families = set(map(family_of, answers))
    if len(answers) < 2 or len(families) > 1:
        return
    if answers[0].item or Heading(types.table, answers).names_places:
        alike = [c for c in features if family_of(c) in families and not c.is_as_is]
        if rest := [c for c in alike if c.item or place_in(words_of(c.header))]:
            names = [column.header for column in rest]
            cause = (
                f"the question's other columns, {listed(names)}, would be features, and repeat the "
                "answer. Add them to `labels=` or to `ignore=`; `keep=` lists the features"
            )
            yield Objection(rest, cause, {"ignore": names})
