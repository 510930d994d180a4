"""Every public name is documented in full, and its example runs."""

import dataclasses
import doctest
import inspect

import pytest
from numpydoc.docscrape import NumpyDocString
from support import run_python

import wekalr
from wekalr.registry import catalog


def public_names():
    for name in wekalr.__all__:
        value = getattr(wekalr, name)
        if inspect.ismodule(value):
            yield from ((f"{name}.{inner}", getattr(value, inner)) for inner in value.__all__)
        else:
            yield name, value


def is_error(value):
    return inspect.isclass(value) and issubclass(value, Exception)


def own_methods(kind):
    """Those that scikit-learn gives every estimator are left out."""
    for name in dir(kind):
        owner = next(base for base in kind.__mro__ if name in vars(base))
        is_ours = owner.__module__.startswith("wekalr") and not name.startswith(("_", "set_"))
        if is_ours and inspect.isfunction(getattr(kind, name)):
            yield name, getattr(kind, name)


PUBLIC = dict(public_names())
METHODS = {
    f"{name}.{method_name}": method
    for name, kind in PUBLIC.items()
    if inspect.isclass(kind)
    for method_name, method in own_methods(kind)
}
RESULTS = {
    result.__name__: result
    for function in (
        wekalr.evaluate,
        wekalr.worths,
        wekalr.effects,
        wekalr.replicate,
        wekalr.weka_evaluate,
    )
    for result in [inspect.signature(function).return_annotation]
}


@pytest.mark.parametrize("name", [*PUBLIC, *METHODS])
def test_every_parameter_and_result_is_described(name):
    value = (PUBLIC | METHODS)[name]
    sections = NumpyDocString(inspect.getdoc(value))
    assert len(sections["Summary"]) == 1 and sections["Summary"][0].endswith(".")
    entries = [*sections["Parameters"], *sections["Attributes"], *sections["Returns"]]
    assert [entry.name or entry.type for entry in entries if not entry.desc] == []
    if is_error(value):
        return
    signature = inspect.signature(value)
    documented = [entry.name.lstrip("*") for entry in sections["Parameters"]]
    assert sorted(documented) == sorted(set(signature.parameters) - {"self"})
    if inspect.isfunction(value):
        assert bool(sections["Returns"]) == (signature.return_annotation is not None)


@pytest.mark.parametrize("name", RESULTS)
def test_every_field_of_a_result_is_described(name):
    attributes = NumpyDocString(inspect.getdoc(RESULTS[name]))["Attributes"]
    fields = [field.name for field in dataclasses.fields(RESULTS[name])]
    assert {entry.name for entry in attributes if entry.desc} == {
        field for field in fields if not field.startswith("_")
    }


@pytest.mark.parametrize(
    "name", [name for name in PUBLIC if not is_error(PUBLIC[name]) and name != "configure"]
)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted > 1 and outcome.failed == 0


@pytest.mark.slow
def test_the_example_of_configure_runs_in_a_new_process():
    script = "import doctest, wekalr; doctest.run_docstring_examples(wekalr.configure, {}, True)"
    report = run_python(script).stdout
    assert report.count("\nok\n") == 3 and "Failed" not in report


@pytest.mark.parametrize("kind", catalog.estimator_classes(), ids=lambda kind: kind.__name__)
def test_each_estimator_cites_its_source(kind):
    assert NumpyDocString(inspect.getdoc(kind))["References"]
