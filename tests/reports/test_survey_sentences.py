"""Each sentence of a survey's page, recomputed by going through the answers one by one."""

import itertools
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from support import nan

import wekalr
from wekalr.reports.survey.findings import survey
from wekalr.reports.survey.page import sections_of

ITEM = "“([^”]+)”"
NUMBER = r"([<>]?[\d,]+(?:\.\d+)?%?)"
BASE = f"the {NUMBER} answers?( with it| with both)?"
HEAD_TO_HEAD = (
    f"of {BASE}, {NUMBER} put {ITEM} ahead of {ITEM}(?:,| and) {NUMBER} put it behind"
    f"(?: and {NUMBER} put neither ahead)?"
)
STANDING = "(?:mean place|share of other items beaten)"


@dataclass
class Answer:
    ahead: set  # of pairs of items
    weight: float
    count: int
    person: int
    columns: dict
    segment: int

    @property
    def items(self):
        return {item for pair in self.ahead for item in pair}

    def places(self, item):
        """Return the places that the item shares with those tied with it."""
        n_above = sum(loser == item for _, loser in self.ahead)
        n_below = sum(winner == item for winner, _ in self.ahead)
        return np.arange(n_above + 1, len(self.items) - n_below + 1)

    def first(self, item):
        unbeaten = self.items - {loser for _, loser in self.ahead}
        return (item in unbeaten) / len(unbeaten)


def says(text, value):
    """Return whether the text is the value, rounded."""
    if text.endswith("%"):
        value *= 100
    digits = text.strip("<>%").replace(",", "")
    if text[0] == "<":
        return 0 < value < float(digits)
    if text[0] == ">":
        return float(digits) < value < 100
    is_extreme = text.endswith("%") and float(digits) in (0, 100)
    slack = 0 if is_extreme else 0.5 / 10 ** len(digits.partition(".")[2])
    return abs(float(digits) - value) <= slack + 1e-7


class Checker:
    """Counts the answers directly. `SENTENCES` says which method checks which sentence."""

    def __init__(self, data, membership):
        self.n_segments = membership.shape[1]
        self.answers = []
        for row, preferences in enumerate(data.preferences):
            ahead = {(data.labels[a], data.labels[b]) for a, b in np.argwhere(preferences)}
            count = 1 if data.counts is None else data.counts[row]
            person = None if data.groups is None else data.groups[row]
            if ahead and data.weights[row]:
                columns = data.X.iloc[row].to_dict()
                segment = membership[row].argmax()
                answer = Answer(ahead, data.weights[row], count, person, columns, segment)
                self.answers.append(answer)
        self.data = data
        least = min(5, self.n_people(self.answers))
        self.shown = [x for x in data.labels if self.n_people(self.having(x)) >= least]
        self.have_one_size = len({len(answer.items) for answer in self.answers}) == 1

    def n_people(self, answers):
        if self.data.groups is None:
            return sum(answer.count for answer in answers)
        return len({answer.person for answer in answers})

    def having(self, *items):
        return [answer for answer in self.answers if set(items) <= answer.items]

    def mean(self, value_of, answers):
        assert self.n_people(answers) >= min(5, self.n_people(self.answers))  # or it is a leak
        return np.average(list(map(value_of, answers)), weights=[a.weight for a in answers])

    def beaten(self, item, answers=None):
        def of_one(answer):
            return (len(answer.items) - answer.places(item).mean()) / (len(answer.items) - 1)

        return self.mean(of_one, self.having(item) if answers is None else answers)

    def standing(self, item, answers=None):
        if not self.have_one_size:
            return self.beaten(item, answers)
        answers = self.having(item) if answers is None else answers
        return self.mean(lambda answer: answer.places(item).mean(), answers)

    def first(self, item):
        return self.mean(lambda answer: answer.first(item), self.having(item))

    def ahead(self, a, b):
        return self.mean(lambda answer: (a, b) in answer.ahead, self.having(a, b))

    def check_base(self, text, qualifier, answers):
        assert says(text, sum(answer.count for answer in answers))
        assert bool(qualifier) == (len(answers) < len(self.answers))

    def check_leader(self, item, score, shown_as):
        self.score = score
        self.shown_as = shown_as
        self.leader = item
        assert score(item) >= max(map(score, self.shown)) - 1e-9

    def read(self, n_answers, n_items, n_people):
        assert says(n_answers, sum(answer.count for answer in self.answers))
        assert says(n_items, len(self.data.labels))
        assert n_people is None or says(n_people, self.n_people(self.answers))

    def best_place(self, item, place, size, base, qualifier):
        assert self.have_one_size and int(size) == len(self.answers[0].items)
        self.stands_highest(item, place, base, qualifier)

    def stands_highest(self, item, standing, base, qualifier):
        self.check_leader(item, self.beaten, self.standing)
        self.check_base(base, qualifier, self.having(item))
        assert says(standing, self.standing(item))

    def most_firsts(self, item, share, base, qualifier):
        self.check_leader(item, self.first, self.first)
        self.check_base(base, qualifier, self.having(item))
        assert says(share, self.first(item))

    def runner_up(self, item, value, is_clear):
        assert says(value, self.shown_as(item))
        assert self.score(item) >= max(self.score(x) for x in self.shown if x != self.leader) - 1e-9
        assert not is_clear or self.score(item) < self.score(self.leader) - 1e-9

    def head_to_head(self, base, qualifier, ahead, a, b, behind, neither):
        self.check_base(base, qualifier, self.having(a, b))
        assert says(ahead, self.ahead(a, b)) and says(behind, self.ahead(b, a))
        assert says(neither or "0%", 1 - self.ahead(a, b) - self.ahead(b, a))
        assert self.ahead(a, b) > self.ahead(b, a)

    def reversal(self, measure, lower, higher, *clause):
        assert (lower, higher) == clause[3:5]
        score = self.worths.get if measure == "worth" else self.beaten
        assert score(lower) < score(higher)
        self.head_to_head(*clause)

    def clear_pairs(self, n_clear, n_pairs):
        least = min(5, self.n_people(self.answers))
        pairs = itertools.combinations(self.shown, 2)
        seen = [pair for pair in pairs if self.n_people(self.having(*pair)) >= least]
        assert says(n_pairs, len(seen))
        assert int(n_clear) <= sum(self.ahead(a, b) != self.ahead(b, a) for a, b in seen)

    def divides(self, item, top, base, qualifier, bottom):
        def near_end(answer, side):
            places = answer.places(item)
            from_end = places if side == "top" else len(answer.items) + 1 - places
            return np.mean(from_end <= max(len(answer.items) // 3, 1))

        answers = self.having(item)
        self.check_base(base, qualifier, answers)
        assert says(top, self.mean(lambda answer: near_end(answer, "top"), answers))
        assert says(bottom, self.mean(lambda answer: near_end(answer, "bottom"), answers))

    @property
    def worths(self):
        kept = np.isin(self.data.labels, self.shown)
        people = {"weights": self.data.row_info.person_weights, "counts": self.data.counts}
        y = self.data.preferences[:, kept][:, :, kept]
        part = wekalr.Dataset(self.data.X, y, self.shown, **people)
        return wekalr.worths(part).table["worth"].to_dict()

    def highest_worth(self, among_others, item, worth):
        assert says(worth, self.worths[item])
        assert self.worths[item] >= max(self.worths.values()) - 1e-9
        assert bool(among_others) == (len(self.worths) < len(self.shown))

    def set_aside(self, names, direction):
        for item, other in itertools.product(re.findall(ITEM, names), self.worths):
            assert item not in self.worths
            for answer in self.answers:
                assert "ahead" not in direction or (other, item) not in answer.ahead
                assert "behind" not in direction or (item, other) not in answer.ahead

    def other_leader(self, item):
        assert self.beaten(item) >= max(map(self.beaten, self.shown)) - 1e-9

    def move(self, column, item, *of_groups):
        self.column = column or self.column
        beaten = []
        for standing, group, n_answers in (of_groups[:3], of_groups[3:]):
            answers = [a for a in self.having(item) if is_in(a.columns[self.column], group)]
            assert self.n_people(answers) >= 5
            assert says(n_answers, sum(answer.count for answer in answers))
            assert says(standing, self.standing(item, answers))
            beaten.append(self.beaten(item, answers))
        assert beaten[0] > beaten[1]

    @property
    def shown_segments(self):
        members = [[a for a in self.answers if a.segment == k] for k in range(self.n_segments)]
        return [k for k, answers in enumerate(members) if self.n_people(answers) >= 5]

    def sorted_into(self, n_segments):
        assert int(n_segments) == self.n_segments

    def hidden_segments(self, n_hidden):
        assert int(n_hidden) == self.n_segments - len(self.shown_segments)

    def segment_sizes(self, sizes):
        for size, k in zip(re.split(", | and ", sizes), self.shown_segments, strict=True):
            assert says(size, self.mean(lambda answer, k=k: answer.segment == k, self.answers))


def is_in(value, group):
    if isinstance(value, str) or pd.isna(value):
        return value == group
    if found := re.fullmatch(r"(?:(\S+) to )?under (\S+)", group):
        return float(found[1] or "-inf") <= value < float(found[2])
    if found := re.fullmatch(r"(\S+) or more", group):
        return value >= float(found[1])
    return value == pytest.approx(float(group))


OF_GROUP = rf"{NUMBER} for {ITEM} \({NUMBER} answers\)"
SENTENCES = {
    f"The data has {NUMBER} answers? on {NUMBER} items(?:, from {NUMBER} people .*)?": "read",
    f"{ITEM} has the best mean place: {NUMBER} of {NUMBER}, over {BASE}": "best_place",
    f"{ITEM} stands highest, and beats on average {NUMBER} of .* in {BASE}": "stands_highest",
    f"{ITEM} has the largest share of first places: {NUMBER} of {BASE}": "most_firsts",
    f"Next is {ITEM}, at {NUMBER}(, and the lead is clear)?": "runner_up",
    f"There is a clear winner in {NUMBER} of {NUMBER} pairs? of items": "clear_pairs",
    f"The widest gap is this: {HEAD_TO_HEAD}": "head_to_head",
    f"By (.*), {ITEM} is below {ITEM}, and yet {HEAD_TO_HEAD}": "reversal",
    f"{ITEM} divides people: it is .* in {NUMBER} of {BASE}, and .* in {NUMBER}": "divides",
    f"(?:By a model.*|(Among the other items)), {ITEM} has the highest worth, {NUMBER}": (
        "highest_worth"
    ),
    "(?:No|There is no) worth.* for (.*): no item that has one is ever (.*)": "set_aside",
    f"{ITEM} leads by {STANDING}, but .*": "other_leader",
    f"(?:By {ITEM}, the clearest move|Next) is that of {ITEM}: its {STANDING} is {OF_GROUP}, and "
    f"{OF_GROUP}": "move",
    f".*, a model sorts the people into {NUMBER} segments": "sorted_into",
    f"Not shown, with under 5 people: {NUMBER} segments?": "hidden_segments",
    "(?:They|The others) have (.*) of the answers": "segment_sizes",
}


def awkward_survey(seed, form, people, n_rows):
    rng = np.random.default_rng(seed)
    m = rng.integers(2, 7)
    X = pd.DataFrame({"team": pd.Categorical(rng.choice(list("xyz"), n_rows, p=[0.6, 0.37, 0.03]))})
    X["size"] = rng.integers(0, rng.choice([3, 90]), n_rows) * 0.1 * 3
    X.loc[rng.random(n_rows) < 0.1, ["team", "size"]] = nan
    utilities = rng.normal(0, rng.choice([0, 1, 9]), m) + rng.gumbel(size=(n_rows, m))
    utilities[:, 0] += rng.choice([0, 9]) * rng.choice([-1, 1], n_rows)  # loved and hated
    utilities[:, -1] += rng.choice([0, 3]) * (X["team"] == "x") + rng.choice([0, 3]) * (
        X["size"] > 0.4
    )
    y = (-utilities).argsort().argsort() + 1.0
    if form == "top two":
        y = np.minimum(y, 3)
    if form == "ratings":
        y = np.round(-utilities / 2)
    if form == "blanks":
        y[rng.random(y.shape) < rng.choice([0.1, 0.4, 0.95], m, p=[0.5, 0.4, 0.1])] = nan
    if form == "partial":
        y = (y[:, :, None] < y[:, None]) & (rng.random((n_rows, m, m)) < 0.6)
    known = {
        "weights": rng.lognormal(0, 1, n_rows) * (np.arange(n_rows) % 9 < 8),
        "counts": rng.integers(1, 40, n_rows),
        "groups": rng.integers(0, n_rows // 3 + 1, n_rows),
    }
    return wekalr.Dataset(X, y, list("ABCDEF")[:m], **{name: known[name] for name in people})


def findings_on(data, by=None):
    """Return the page's findings. What a model predicts cannot be counted, and is skipped."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "predict_new_people", lambda *_: None)
        return survey.find(data, None, by, 1, 1)


def openings(findings):
    return {part.title: part.note for part in sections_of(findings)}


@pytest.mark.filterwarnings("ignore::wekalr.WekaLRWarning")
@pytest.mark.parametrize("form", ["complete", "top two", "ratings", "blanks", "partial"])
@given(
    seed=st.integers(0, 10**6),
    people=st.sets(st.sampled_from(["weights", "counts", "groups"])),
    n_rows=st.sampled_from([150, 60, 12, 2]),
    by=st.sampled_from([None, "team", "size"]),
)
@settings(max_examples=settings().max_examples // 2)
def test_every_number_is_a_count_and_no_findings_contradict(form, seed, people, n_rows, by):
    data = awkward_survey(seed, form, people, n_rows)
    try:
        findings = findings_on(data, by)
    except wekalr.DataError as error:
        assert re.search("needs two|puts one item ahead", str(error))
        reject()
    said = openings(findings)
    checker = Checker(data, findings.segments.model.membership)
    for opening in said.values():
        for sentence in opening.removesuffix(".").split(". "):
            matches = [(re.fullmatch(p, sentence), name) for p, name in SENTENCES.items()]
            checks = [(found, name) for found, name in matches if found]
            for found, name in checks:
                getattr(checker, name)(*found.groups())
            assert checks or not re.search(r"\d", re.sub(r"p [<=≤] [\d.]+", "", sentence)), sentence

    # No order has an item above one that a clear majority prefers, unless it says so.
    if widest := re.search(HEAD_TO_HEAD, said.get("Who beats whom", "")):
        winner = widest[4]
        loser = widest[5]
        if checker.beaten(winner) < checker.beaten(loser) - 1e-9:
            assert "and yet" in said["The overall order"]
        if "Worths" in said and checker.worths.get(winner, 1) < checker.worths.get(loser, 0) - 1e-9:
            assert "and yet" in said["Worths"]
    # Where the worths have another leader than the counts, the page names both.
    leader = re.match(ITEM, said["The overall order"])
    if leader and "has the highest worth" in said.get("Worths", ""):
        assert leader[0] in said["Worths"]


@pytest.mark.slow
@pytest.mark.parametrize("people", ["one row each", "weights", "groups"])
def test_on_noise_few_pages_find_anything(people, request):
    if not request.config.getoption("--full"):
        pytest.skip("runs with --full")
    rng = np.random.default_rng(0)
    n_on_items = 0
    n_on_groups = 0
    for _ in range(300):
        who = np.repeat(np.arange(100), 3) if people == "groups" else np.arange(150)
        utilities = rng.normal(size=(150, 5))[who] + rng.normal(size=(len(who), 5))
        X = pd.DataFrame({"age": rng.normal(size=150), "kind": rng.random(150) < 0.3}).iloc[who]
        weights = rng.lognormal(0, 0.5, len(who)) if people == "weights" else None
        said = openings(findings_on(wekalr.Dataset(X, utilities, weights=weights, ids=who)))
        del said["What was read"]
        if people == "groups":  # each keeps a taste over three answers, which segments rightly find
            said.pop("Kinds of people", None)
        n_on_groups += "no clear" not in said.pop("Who differs")
        n_on_items += not all(re.search("No item|no worth", x) for x in said.values())
    print(people, n_on_items, n_on_groups)
    assert max(n_on_items, n_on_groups) <= 0.085 * 300  # 5%, and three standard errors
