"""The search's values (input/value.ts) as Python objects, and back. input/print-python.ts writes what `build` makes."""

import datetime
import decimal
import json
import math
import re

MAX_DEPTH = 120
MAX_SAFE_INTEGER = 2**53 - 1
DAY = 86_400
EPOCH = datetime.datetime(1970, 1, 1)
SECOND = datetime.timedelta(seconds=1)
# Seconds since the epoch of the years 1 and 9999, and the longest timedelta.
FIRST, LAST, LONGEST = -62_135_596_800, 253_402_300_799, 999_999_999 * DAY

SEQUENCES = {"array": list, "tuple": tuple, "set": set, "frozenset": frozenset}
KINDS = {made: kind for kind, made in SEQUENCES.items()}
HOLE = {"kind": "atom", "source": ""}
FLOATS = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf, "-0": -0.0}
# The mutators also make values that only JavaScript has. Each stands for one that only Python has.
STAND_INS = {
    "new Float64Array([NaN, -0])": "Decimal('NaN')",
    "new ArrayBuffer(2)": "date(18292)",
    "new DataView(new ArrayBuffer(2))": "timedelta(90, 0)",
    "new Uint8Array([1, 2, 3, 4]).subarray(1, 3)": "time(45000, 0)",
    "new URL('https://a.example/')": "datetime(1580428800, 0, 19800)",
    "Symbol('a')": "Decimal('1.5')",
}

BYTES = re.compile(r"(Buffer\.from|new Uint8Array)\(\[([\d, ]*)\]\)")
NUMERIC = re.compile(r"(date|datetime|time|timedelta)\((-?\d+(?:, -?\d+)*)\)")
WRAPPED = re.compile(r"(new Number|new Date|Decimal)\('?([^()']+)'?\)")
SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


def _clamp(number, low, high):
    return max(low, min(high, number))


def _build_time(name, first, microseconds=0, offset=None):
    microseconds %= 1_000_000
    if name == "timedelta":
        return datetime.timedelta(0, _clamp(first, -LONGEST, LONGEST), microseconds)
    seconds = first % DAY if name == "time" else _clamp(first * DAY if name == "date" else first, FIRST, LAST)
    moment = EPOCH + datetime.timedelta(0, seconds, microseconds)
    if offset is not None:
        moment = moment.replace(tzinfo=datetime.timezone(_clamp(offset, 1 - DAY, DAY - 1) * SECOND))
    return moment.date() if name == "date" else moment.timetz() if name == "time" else moment


def _build_atom(source, hashable):
    source = STAND_INS.get(source, source)
    if source in FLOATS:
        return FLOATS[source]
    if re.fullmatch(r"-?\d+n", source):
        return int(source[:-1])
    if match := BYTES.fullmatch(source):
        content = bytes(json.loads(f"[{match[2]}]"))
        return content if hashable or match[1] == "Buffer.from" else bytearray(content)
    if match := NUMERIC.fullmatch(source):
        return _build_time(match[1], *map(int, match[2].split(",")))
    if match := WRAPPED.fullmatch(source):
        if match[1] == "Decimal":
            return decimal.Decimal(match[2])
        number = float(match[2])
        if match[1] == "new Number":
            return number
        seconds, milliseconds = divmod(int(number) if math.isfinite(number) else FIRST * 1000, 1000)
        return _build_time("datetime", seconds, milliseconds * 1000)
    return None


def _build(value, shared, hashable):
    kind = type(value)
    if kind is int and abs(value) > MAX_SAFE_INTEGER:
        # JSON has only the first digits of a large double.
        return int(float(value))
    if kind is not dict:
        return value
    kind = value["kind"]
    if kind == "atom":
        return _build_atom(value["source"], hashable)
    items = value["items"]
    if kind == "shared":
        if hashable:
            return _build(items[0], shared, True)
        key = json.dumps(items)
        if key not in shared:
            shared[key] = _build(items[0], shared, False)
        return shared[key]
    if kind in ("set", "frozenset"):
        return (frozenset if hashable else SEQUENCES[kind])([_build(item, shared, True) for item in items])
    if kind in SEQUENCES:
        # Python has no sparse list, so a hole is how the mutators turn a list into a tuple.
        members = [_build(item, shared, hashable) for item in items if item != HOLE]
        return tuple(members) if hashable or kind == "tuple" or len(members) < len(items) else members
    pairs = [(_build(key, shared, True), _build(item, shared, hashable)) for key, item in zip(items[::2], items[1::2])]
    return tuple(pairs) if hashable else dict(pairs)


def build(value):
    """A fresh object. In a set or a key, what could change becomes a tuple, a frozenset or bytes."""
    return _build(value, {}, False)


def build_input(values):
    """The arguments of one call, which may share objects."""
    shared = {}
    return [_build(value, shared, False) for value in values]


def size_of(values):
    """Characters and members, roughly."""
    size = len(values)
    for value in values:
        if type(value) is str:
            size += len(value)
        elif type(value) is dict:
            size += size_of(value.get("items", ()))
    return size


def _time_source(obj):
    kind = type(obj)
    if kind is datetime.timedelta:
        if abs(obj // SECOND) > LONGEST:
            raise ValueError("The timedelta is too long.")
        return f"timedelta({obj // SECOND}, {obj.microseconds})"
    if kind is datetime.date:
        return f"date({(obj - EPOCH.date()).days})"
    zone = obj.tzinfo
    is_plain = zone is None or (type(zone) is datetime.timezone and len(zone.__getinitargs__()) == 1)
    if obj.fold or not is_plain or (zone and obj.utcoffset().microseconds):
        raise ValueError("Only a time zone that is a fixed, unnamed offset can be kept.")
    moment = datetime.datetime.combine(EPOCH, obj) if kind is datetime.time else obj
    offset = f", {obj.utcoffset() // SECOND}" if zone else ""
    return f"{kind.__name__}({(moment.replace(tzinfo=None) - EPOCH) // SECOND}, {obj.microsecond}{offset})"


def _atom_source(obj):
    kind = type(obj)
    if kind is int and obj.bit_length() <= 10_000:
        return f"{obj}n"
    if kind is float:
        names = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity", "-0.0": "-0"}
        return names.get(repr(obj)) or f"new Number({re.sub(r'[.]0$', '', repr(obj))})"
    if kind in (bytes, bytearray):
        return f"{'Buffer.from' if kind is bytes else 'new Uint8Array'}({list(obj)})"
    if kind is decimal.Decimal and not obj.is_snan():
        return f"Decimal('{obj}')"
    if kind in (datetime.datetime, datetime.date, datetime.time, datetime.timedelta):
        return _time_source(obj)
    raise ValueError(f"The search has no value for this {kind.__name__}.")


def capture(obj, _depth=0):
    """The value from which `build` makes an equal object of the same types. Raises ValueError where there is none."""
    kind = type(obj)
    if _depth > MAX_DEPTH:
        raise ValueError("The value holds itself, or is too deep.")
    if kind is str and SURROGATE_PAIR.search(obj):
        raise ValueError("JSON would join the text's surrogates into one character.")
    if obj is None or kind in (bool, str) or (kind is int and abs(obj) <= MAX_SAFE_INTEGER):
        return obj
    if kind is float and math.isfinite(obj) and not obj.is_integer():
        return obj
    if kind is dict:
        items = [capture(item, _depth + 1) for pair in obj.items() for item in pair]
        return {"kind": "object" if all(type(key) is str for key in obj) else "map", "items": items}
    if kind in KINDS:
        items = [capture(item, _depth + 1) for item in obj]
        return {"kind": KINDS[kind], "items": items if kind in (list, tuple) else sorted(items, key=json.dumps)}
    return {"kind": "atom", "source": _atom_source(obj)}
