# Tells the runtime of the mutants which test pytest is running, and hands it each one that has passed.
import builtins, os, pathlib, unittest
from time import perf_counter

import pytest

if not hasattr(builtins, "_proofhouse"):
    folder = os.environ["PROOFHOUSE_MUTANTS"]
    exec(pathlib.Path(folder, "runtime.py").read_text(), {"folder": folder})
runtime = builtins._proofhouse


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    runtime.begin(item.nodeid)
    yield
    runtime.begin("")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    start = perf_counter()
    outcome = yield
    # A TestCase tells pytest of a failure, and does not raise it.
    is_plain = isinstance(item, pytest.Function) and not isinstance(item.instance, unittest.TestCase)
    if outcome.excinfo is None and is_plain and not item.get_closest_marker("xfail"):
        runtime.replay(item.runtest, (perf_counter() - start) * 1000)
