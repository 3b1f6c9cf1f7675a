"""One law for each case, named by its id. The bench puts the import of the case's library before them."""

import copy
import json
import math
import re


def is_text(v):
    return type(v) is str and not any("\ud800" <= char <= "\udfff" for char in v)


def is_scalar(v):
    return is_text(v) or (type(v) is int and abs(v) < 2**63) or (type(v) is float and math.isfinite(v))


def is_data(v, allows_none):
    if type(v) is list:
        return all(is_data(item, allows_none) for item in v)
    if type(v) is dict:
        return all(is_text(key) and is_data(item, allows_none) for key, item in v.items())
    return is_scalar(v) or type(v) is bool or (v is None and allows_none)


def tomli_impossible_date(text):
    """Any text is parsed, or refused with the library's own error."""
    if not is_text(text):
        return
    try:
        tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError):
        pass


def jsonpatch_true_for_one(old, new):
    """The patch between two documents turns the first into the second."""
    if not all(type(document) is dict and is_data(document, True) for document in (old, new)):
        return
    patched = jsonpatch.make_patch(copy.deepcopy(old), copy.deepcopy(new)).apply(old)
    # Python's == takes True for 1, and JSON does not.
    canonical = [json.loads(json.dumps(one), parse_int=float) for one in (patched, new)]
    assert json.dumps(canonical[0], sort_keys=True) == json.dumps(canonical[1], sort_keys=True)


def humanize_size_rollover(size, binary):
    """A size is written in the largest unit that it fills."""
    if type(size) is not int or not 0 <= size < 10**24 or type(binary) is not bool:
        return
    amount = float(humanize.naturalsize(size, binary=binary).split()[0])
    assert amount < (1024 if binary else 1000)


def tomlkit_backslash_key(table):
    """A table that is written comes back equal."""
    if type(table) is not dict or not is_data(table, False):
        return
    read = tomlkit.loads(tomlkit.dumps(copy.deepcopy(table)))
    assert read == table


def tabulate_true_among_floats(rows):
    """Any rectangle of texts and numbers can be shown."""
    if type(rows) is not list or not all(type(row) is list and all(map(is_scalar, row)) for row in rows):
        return
    if len({len(row) for row in rows}) == 1 and rows[0]:
        tabulate.tabulate(rows)


def isodate_rounded_second(text):
    """A valid time of day is read with its own hour, minute and second."""
    match = type(text) is str and re.fullmatch(r"([01]\d|2[0-3]):([0-5]\d):([0-5]\d)([.,]\d+)?", text, re.ASCII)
    if not match:
        return
    time = isodate.parse_time(text)
    assert (time.hour, time.minute, time.second) == tuple(map(int, match.groups()[:3]))
