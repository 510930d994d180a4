import pytest
from support import run_python


@pytest.mark.slow
def test_a_stopwatch_leaves_out_compiling_and_starting_java(tmp_path):
    """The clock here moves only while Numba compiles and while Java starts."""
    script = """
import types, jpype, numba.core.dispatcher, wekalr
from wekalr._utils import clock

now = [0.0]
clock.time = types.SimpleNamespace(perf_counter=lambda: now[0])

def slow(function):
    def call(*arguments, **keywords):
        now[0] += 100
        return function(*arguments, **keywords)
    return call

jpype.startJVM = slow(jpype.startJVM)
compiler = numba.core.dispatcher._FunctionCompiler
compiler.compile = slow(compiler.compile)
watch, data = clock.Stopwatch(), wekalr.load("demo-commute")
wekalr.LR2MC().fit(data.X, data.y).predict(data.X)
now[0] += 1
assert now[0] > 200 and watch.lap() == 1
"""
    run_python(script, WEKALR_CACHE=tmp_path)
