# Run by `proofhouse doctor` in a copy. Prints where each of the project's own packages is imported from.
import glob
import importlib.machinery
import importlib.util
import os
import re
import sys

root = os.path.realpath(".")
NOT_IMPORTED = {"test", "tests", "doc", "docs", "examples", "scripts", "benchmarks"}
# A script in another folder, such as a probe's, does not have the root on its path.
sys.path = [entry for entry in sys.path if entry != ""]
# `python -m` finds a package at the root. One below src needs an install, or pytest's own setting.
settings = [name for name in ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini") if os.path.isfile(name)]
pytest_adds_src = any(re.search(rb"(?m)^pythonpath\s*=[^=]*\bsrc\b", open(name, "rb").read()) for name in settings)
reachable = [root] + ([root + "/src"] if pytest_adds_src else [])

for marker in sorted(glob.glob("*/__init__.py") + glob.glob("src/*/__init__.py")):
    name = os.path.basename(os.path.dirname(marker))
    if name in NOT_IMPORTED or not name.isidentifier():
        continue
    spec = importlib.util.find_spec(name) or importlib.machinery.PathFinder.find_spec(name, reachable)
    origin = os.path.realpath(spec.origin) if spec and spec.origin else ""
    print(name, os.path.relpath(origin, root) if origin.startswith(root + os.sep) else origin, sep="\t")
