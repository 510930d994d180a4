import doctest

import pytest

import wekalr
from wekalr.registry import catalog


@pytest.mark.parametrize(
    "public", [*catalog.estimator_classes(), wekalr.importance], ids=lambda each: each.__name__
)
def test_each_estimator_cites_its_source_and_has_an_example_that_runs(public):
    assert "References\n" in public.__doc__
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, 0)
    assert any(step.want for step in example.examples)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_the_example_of_suggest_runs():
    example = doctest.DocTestParser().get_doctest(wekalr.suggest.__doc__, {}, "suggest", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 5)
