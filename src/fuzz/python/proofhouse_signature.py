"""Names a failure by its kind and its place, leaving out whatever depends on the input."""

import functools
import os
import re
import traceback

from proofhouse_loader import is_foreign

HANG = "hang"
MAX_DEPTH = 200
OPENING = re.compile(r"[a-z]+(?: [a-z]+(?= ))?", re.I)

_is_foreign = functools.lru_cache(maxsize=None)(is_foreign)


def _difference(actual, expected, depth=0):
    """How the two sides of a failed assertion first differ, which tells apart the bugs that it catches."""
    kind = type(actual)
    if kind is not type(expected):
        return f"{kind.__name__} for {type(expected).__name__}"
    if kind in (list, tuple):
        actual, expected = dict(enumerate(actual)), dict(enumerate(expected))
    elif kind is not dict:
        return kind.__name__
    missing, extra = expected.keys() - actual.keys(), actual.keys() - expected.keys()
    if missing or extra:
        return "renamed member" if missing and extra else "missing member" if missing else "extra member"
    for key in expected if depth < MAX_DEPTH else ():
        if actual[key] != expected[key]:
            return _difference(actual[key], expected[key], depth + 1)
    return kind.__name__


def _attempt(describe, *values):
    """The target's own `__str__` or `__eq__` may raise."""
    try:
        return describe(*values)
    except Exception:
        return ""


def describe_failure(error, law_file, equated):
    """Returns the signature, whether the law's own code raised, and the error's words if it is a slip in the law."""
    if isinstance(error, MemoryError):
        return HANG, True, None
    if isinstance(error, SystemExit):
        return f"exit {error.code if type(error.code) is int else int(error.code is not None)}", True, None
    # Where the stack runs out is chance.
    if isinstance(error, RecursionError):
        return "stack overflow", False, None
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [place for place in frames if place[0] == law_file or not _is_foreign(place[0])]
    file, line = own[-1] if own else (law_file, 0)
    in_law, name = file == law_file, type(error).__name__
    if in_law:
        detail = _attempt(_difference, *equated) if equated and isinstance(error, AssertionError) else ""
    else:
        # The message of a KeyError is the key itself.
        opening = None if isinstance(error, KeyError) else OPENING.match(_attempt(str, error))
        detail = opening[0] if opening else ""
    # The law may evaluate text that the target wrote, which has a frame of its own.
    is_slip = isinstance(error, NameError) and frames[-1][0] == law_file
    place = "/".join(file.split(os.sep)[-1 if in_law else -2 :])
    return f"{name} {place}:{line}\n{detail}", in_law, f"{name}: {error}" if is_slip else None
