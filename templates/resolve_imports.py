# Run by proofhouse in a copy. Prints where Python finds each module that is named, without importing it.
import sys

# A script in another folder, such as a probe's, does not have the current folder on its path.
searched = [entry for entry in sys.path if entry != ""]
import os

root = os.path.realpath(".")
# No file of the project may stand in for what this script needs.
sys.path = [entry for entry in searched if not (os.path.realpath(entry) + os.sep).startswith(root + os.sep)]
import importlib.util
import json

sys.path = searched


def origin_of(name):
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return ""
    if not spec or not spec.has_location:
        return ""
    origin = os.path.realpath(spec.origin)
    return os.path.relpath(origin, root) if origin.startswith(root + os.sep) else origin


print("\n" + json.dumps({"path": searched, "origins": {name: origin_of(name) for name in sys.argv[1:]}}))
