"""Random rankings in every layout: each comes back equal, or is refused with the flag it needs."""

import csv
import random
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekalr
from wekalr.errors import as_flags

ITEMS = [
    ["Apple", "Pear", "Plum", "Fig", "Quince", "Cherry"],
    ["Low price", "Fast delivery", "Top quality", "Less waste", "Local shop", "First class"],
    ["Site A", "Site B", "Site C", "Site D", "Site E", "Site F"],
    ["V1", "V2", "V3", "V10", "V11", "V12"],
    ["Café", "Thé vert", "Żubr", "寿司", "Ayran", "Mate"],
]
ASKS = ["Rank the offers", "Put these in order of preference", "Your ranking of them"]
BEST_FIRST = ["", "", " (1 = best)", " from best to worst", ", most liked first"]
WORST_FIRST = [" ({m} = best)", " from worst to best", " (1 = least liked)", ", worst first"]
ORDINALS = ["1st", "2nd", "3rd", "4th", "5th", "6th"]
SPELLED = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth"]
PLACES = [
    lambda p: f"Choice {p}",
    lambda p: f"pref_{p}",
    lambda p: f"{ORDINALS[p - 1]} choice",
    lambda p: f"{SPELLED[p - 1]} preference",
    lambda p: f"Rank #{p}",
]


@dataclass
class Survey:
    rng: random.Random
    labels: list
    orders: list  # each row's labels, best first; short if they are a top few
    is_cut: bool
    options: dict = field(default_factory=dict)
    expected: list = None  # each row's pairs, if its order does not give them
    more_headers: dict = field(default_factory=dict)

    def ask(self):
        """A question, and whether it turns the order round."""
        is_turned = not self.is_cut and self.rng.random() < 0.4
        tail = self.rng.choice(WORST_FIRST if is_turned else BEST_FIRST)
        return self.rng.choice(ASKS) + tail.format(m=len(self.labels)), -1 if is_turned else 1

    def ranks(self, label, step=1, word=str, blank=""):
        return [word(o[::step].index(label) + 1) if label in o else blank for o in self.orders]

    def placed(self, place, step=1, blank=""):
        return [o[::step][place - 1] if place <= len(o) else blank for o in self.orders]

    def blank(self, *codes):
        code = self.rng.choice(["", "", *codes]) if self.is_cut else ""
        if code:
            self.options["unranked_code"] = code
        return code

    @property
    def places(self):
        return range(1, max(map(len, self.orders)) + 1)


def in_a_cell(s):
    question, step = s.ask()
    write = s.rng.choice(
        [
            *(each.join for each in (">", " > ", ";", ", ", "|", "\n")),
            lambda order: ";".join(order) + ";",
            repr,
            lambda order: ", ".join(f"{at}. {label}" for at, label in enumerate(order, 1)),
        ]
    )
    s.options["labels"] = [question]
    return {question: [write(order[::step]) for order in s.orders]}


def by_place(s):
    header = s.rng.choice(PLACES)
    blank = s.blank("undervote", "skipped", "-")
    s.options["labels"] = [header(place) for place in s.places]
    return {header(place): s.placed(place, blank=blank) for place in s.places}


def by_unknown_places(s):
    names = ["Erstwahl", "Zweitwahl", "Drittwahl", "Viertwahl", "Fünftwahl", "Sechstwahl"]
    s.options["labels"] = names[: len(s.places)]
    return {names[place - 1]: s.placed(place) for place in s.places}


def grid_of_places(s):
    (question, step) = s.ask()
    header = s.rng.choice(PLACES)
    s.options["labels"] = [question]
    return {f"{question} [{header(place)}]": s.placed(place, step) for place in s.places}


def grid_of_items(s):
    (question, step) = s.ask()
    m = len(s.labels)
    word = s.rng.choice([str, str, PLACES[2], PLACES[4]])
    if not s.is_cut and s.rng.random() < 0.3:
        question = s.rng.choice(ASKS)
        step = s.rng.choice([1, -1])
        ends = dict(zip((1, m), ["most preferred", "least preferred"][::step], strict=True))
        word = lambda rank: f"{rank} ({ends[rank]})" if rank in ends else str(rank)  # noqa: E731
    s.options |= {"labels": [question], "columns": "ranks"}
    return {f"{question} [{label}]": s.ranks(label, step, word) for label in s.labels}


def qualtrics(s):
    (question, step) = s.ask()
    columns = {}
    s.options |= {"labels": [question], "columns": "ranks"}
    shown = [s.rng.sample(s.labels, len(s.labels)) for _ in s.orders]
    for at, label in enumerate(s.labels, 1):
        columns[f"Q4_{at}"] = s.ranks(label, step)
        columns[f"Q4_DO_{at}"] = [order.index(label) + 1 for order in shown]
        s.more_headers[f"Q4_{at}"] = f"{question} - {label}"
        s.more_headers[f"Q4_DO_{at}"] = f"{question} - Display Order - {label}"
    s.more_headers["ResponseId"] = "Response ID"
    return columns | {"ResponseId": [f"R_{row}" for row in range(len(s.orders))]}


def by_item(s):
    header = s.rng.choice(["{}", "rank_{}", "{} rank"]).format
    blank = s.blank("-99", "99")
    s.options |= {"labels": list(map(header, s.labels)), "columns": "ranks"}
    return {header(label): s.ranks(label, blank=blank) for label in s.labels}


def scores(s):
    s.options |= {"labels": [f"score {label}" for label in s.labels], "columns": "scores"}
    return {f"score {label}": s.ranks(label, word=lambda r: 7 - r) for label in s.labels}


def best_and_worst(s):
    has_shown = s.rng.random() < 0.6 and len(s.labels) > 3
    by_letter = s.rng.random() < 0.5
    best, worst = s.rng.choice([("best", "worst"), ("Most liked", "Least liked")])
    orders = [s.rng.sample(s.labels, 3 if has_shown else len(s.labels)) for _ in s.orders]
    named = {label for o in orders for label in (o if has_shown else (o[0], o[-1]))}
    s.orders = orders = [[label for label in order if label in named] for order in orders]
    s.expected = [{(o[0], x) for x in o[1:]} | {(x, o[-1]) for x in o[:-1]} for o in orders]
    s.options = {"best": best, "worst": worst}
    shown = [s.rng.sample(order, len(order)) for order in orders]
    columns = {
        f"option_{x}": [each[at] for each in shown] for at, x in enumerate("abc" * has_shown)
    }
    if has_shown:
        s.options["shown"] = list(columns)
    for header, at in ((best, 0), (worst, -1)):
        picks = zip(shown, (order[at] for order in orders), strict=True)
        columns[header] = [
            "ABC"[each.index(x)] if has_shown and by_letter else x for each, x in picks
        ]
    return columns


def long_table(s):
    s.options |= {"long": ["who", "offer", "rank"], "columns": "ranks"}
    return {"who": [f"p{row}" for row in range(len(s.orders))]}


LAYOUTS = [
    *(in_a_cell, by_place, by_unknown_places, grid_of_places, grid_of_items, qualtrics),
    *(by_item, scores, best_and_worst, long_table),
]


def written(layout, rng, path):
    labels = rng.sample(rng.choice(ITEMS), rng.randint(3, 6))
    n_rows = rng.randint(20, 60)
    is_cut = rng.random() < 0.4
    lengths = [rng.randint(2, len(labels) - 1) if is_cut else None for _ in range(n_rows)]
    orders = [rng.sample(labels, len(labels))[:length] for length in lengths]
    orders = [order * (row < 5 or rng.random() > 0.05) for row, order in enumerate(orders)]
    s = Survey(rng, labels, orders, is_cut, {"unranked": "last"} if is_cut else {})
    answers = list(layout(s).items())
    makers = {
        "age": lambda: rng.randint(18, 80),
        "children": lambda: rng.choice(["", 0, 1, 2]),
        "town": lambda: rng.choice(["north", "south", ""]),
        "uses now": lambda: rng.choice(labels),
        "income": lambda: round(rng.uniform(1, 9), 2),
    }
    features = rng.sample(list(makers), rng.randint(1, len(makers)))
    if layout is not by_unknown_places and rng.random() < 0.5:
        rng.shuffle(answers)
    columns = answers
    for name in features:
        at = rng.choice([0, len(columns), rng.randint(0, len(columns))])
        columns.insert(at, (name, [makers[name]() or (name == "age") * 30 or "" for _ in orders]))
    columns.insert(0, ("year", [2024] * n_rows))
    header = [name for name, _ in columns]
    rows = list(zip(*(c for _, c in columns), strict=True))
    if layout is long_table:
        header += ["offer", "rank"]
        rows = [
            (*row, label, order.index(label) + 1 if label in order else "")
            for row, order in zip(rows, s.orders, strict=True)
            for label in rng.sample(labels, len(labels))
        ]
    second = [[s.more_headers.get(name, name) for name in header]] * bool(s.more_headers)
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *second, *rows])
    s.expected = s.expected or [
        {*combinations(o, 2), *((a, b) for a in o for b in labels if b not in o)} for o in s.orders
    ]
    return s, {"year", *features}


def assert_equal(data, survey, features):
    names = [max((x for x in survey.labels if x in label), key=len) for label in data.labels]
    found = [{(names[a], names[b]) for a, b in np.argwhere(row)} for row in data.preferences]
    assert found == survey.expected and set(data.X) == features


@pytest.mark.parametrize("layout", LAYOUTS)
@given(seed=st.integers(0, 10**6))
@settings(max_examples=25)
def test_no_layout_comes_back_different(tmp_path, layout, seed):
    check(layout, seed, tmp_path / "survey.csv")


def check(layout, seed, path):
    rng = random.Random(seed)
    survey, features = written(layout, rng, path)
    needed = survey.options
    assert_equal(wekalr.read(path, **needed), survey, features)
    for options in ({}, {name: needed[name] for name in needed if rng.random() < 0.5}):
        options = (
            options if "best" not in needed else dict(list(needed.items())[: 2 * bool(options)])
        )
        while True:
            try:
                data = wekalr.read(path, **options)
                if data.labels:
                    break
                said = " ".join(each.command for each in wekalr.suggest(path, **options))
                said += " --labels" if layout in (scores, by_item) else ""  # like any other numbers
            except wekalr.FormatError as error:
                said = as_flags(error.cause)
            named = {o for o in needed if f"--{o.replace('_', '-')}" in said}
            assert named - set(options), f"{options}: {said}"
            options |= {name: needed[name] for name in named}
        assert_equal(data, survey, features)
