"""A `fit` whose signature says whether the scheme can use row weights."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from wekalr.errors import WekaLRError

F = TypeVar("F", bound=Callable[..., Any])


def weighs_if_the_scheme_does(fit: F) -> F:
    """Hide `sample_weight` from the signature of an estimator whose scheme would refuse it.

    That is how scikit-learn's ensembles decide between weighing rows and drawing them.
    """
    return cast(F, _Fit(fit))


class _Fit:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        method = self._function.__get__(estimator, owner)
        return method if estimator is None else _BoundFit(method)


class _BoundFit:
    """The method of one estimator. Only a look at its signature asks Weka."""

    def __init__(self, method: Any) -> None:
        self.__wrapped__ = method
        self.__doc__ = method.__doc__
        self.__name__ = method.__name__

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)

    @property
    def __signature__(self) -> inspect.Signature:
        signature = inspect.signature(self.__wrapped__)
        with suppress(WekaLRError):  # fitting will say what is wrong with the scheme
            if not self.__wrapped__.__self__._as_scheme().is_a(
                "weka.core.WeightedInstancesHandler"
            ):
                kept = [p for p in signature.parameters.values() if p.name != "sample_weight"]
                return signature.replace(parameters=kept)
        return signature
