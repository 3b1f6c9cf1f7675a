"""Makes one call and tells what a caller sees of it. The search uses this, and each of its probes carries a copy."""

import collections.abc
import datetime
import decimal
import dis
import enum
import fractions
import hashlib
import importlib
import inspect
import itertools
import os
import pathlib
import re
import sys
import sysconfig

ROOT = os.getcwd()
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
MAX_FACTS, MAX_INLINE, MAX_TEXT, MAX_DEPTH, MAX_ITEMS = 200, 200, 2000, 12, 100
SCALARS = (bytes, bytearray, complex, range, datetime.date, datetime.time, datetime.timedelta, decimal.Decimal, fractions.Fraction, pathlib.PurePath)
RAISE = dis.opmap["RAISE_VARARGS"]


def load(module):
    if ROOT not in sys.path:
        sys.path.insert(0, ROOT)
    return importlib.import_module(module)


def cut(text):
    text = re.sub(r" at 0x[0-9a-f]+", "", text.replace(ROOT, "/project"))
    if len(text) <= MAX_TEXT:
        return text
    return f"{text[:MAX_TEXT]} and more, {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:32]}"


def scalar_of(value):
    """None for a value that has parts."""
    if isinstance(value, enum.Enum):
        return value.name or repr(value)
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str):
        return cut(str.__repr__(value))
    if isinstance(value, int):
        return int.__repr__(value) if value.bit_length() < 4000 else cut(hex(value))
    if isinstance(value, float):
        # Sums in another order round differently. 1.0 equals 1, and nobody looks at the sign of zero.
        return repr(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.11g}"
    if isinstance(value, SCALARS):
        return cut(repr(value)).replace("\n", " ")
    if isinstance(value, BaseException):
        return f"{type(value).__name__}(…)"
    return "a function" if inspect.isroutine(value) or inspect.isclass(value) else None


def parts_of(value):
    """The brackets and the labelled members of plain data. The order of a dict's keys is left out."""
    if isinstance(value, (list, tuple, collections.deque)):
        return "()" if isinstance(value, tuple) else "[]", [(f"[{at}]", item) for at, item in enumerate(value)]
    if isinstance(value, (set, frozenset)):
        return "{}", [(f"[{at}]", item) for at, item in enumerate(sorted(value, key=lambda item: inline(item, 1) or ""))]
    if isinstance(value, dict):
        return "{}", sorted(((f"[{inline(key, 1)}]", item) for key, item in value.items()), key=lambda part: part[0])
    return None


def inline(value, depth=0):
    scalar = scalar_of(value)
    group = parts_of(value) if scalar is None and depth < 4 else None
    if group is None:
        return scalar
    shown = []
    for label, part in group[1]:
        text = inline(part, depth + 1)
        if text is None or sum(map(len, shown)) + len(text) > MAX_INLINE:
            return None
        shown.append(f"{label[1:-1]}: {text}" if isinstance(value, dict) else text)
    return group[0][0] + ", ".join(shown) + group[0][1]


def instance_parts(value):
    """An instance shows its public values and its text. How it holds the rest is its own affair."""
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    names = sorted(name for name in [*getattr(value, "__dict__", ()), *slots] if not name.startswith("_"))
    fields = [(f".{name}", getattr(value, name, None)) for name in names]
    # A dataclass is there to be read.
    is_record = hasattr(value, "__dataclass_fields__")
    parts = [(label, part) for label, part in fields if is_record or scalar_of(part) not in (None, "a function")]
    try:
        return parts if type(value).__str__ is object.__str__ else [*parts, (".__str__()", str(value))]
    except Exception:
        return parts


def facts_of(what, value, facts, above=()):
    if len(facts) >= MAX_FACTS:
        return facts
    shown = "…" if id(value) in above or len(above) > MAX_DEPTH else inline(value)
    group = None if shown else parts_of(value)
    if group and isinstance(value, dict):
        shown_outline = "a dict with " + cut(", ".join(label[1:-1] for label, _ in group[1]))
    else:
        shown_outline = f"{group[0][0]}{len(group[1])} items{group[0][1]}" if group else "an instance"
    facts.append((what, shown or shown_outline))
    for label, part in () if shown else group[1] if group else instance_parts(value):
        facts_of(what + label, part, facts, (*above, id(value)))
    return facts


def thrown(error):
    frames = []
    trace = error.__traceback__
    while trace:
        frames.append((trace.tb_frame.f_code, trace.tb_lasti, trace.tb_lineno))
        trace = trace.tb_next
    frames = [frame for frame in frames if "proofhouse_" not in os.path.basename(frame[0].co_filename)] or frames
    places = [f"{os.path.relpath(code.co_filename, ROOT)}:{line}" for code, _, line in frames if not code.co_filename.startswith("<")]
    own = [place for place in places if not place.startswith("..") and "-packages/" not in place]
    code, at, _ = frames[-1]
    is_standard = code.co_filename.startswith((STANDARD_LIBRARY, "<")) and "-packages/" not in code.co_filename
    is_builtin = type(error).__module__ == "builtins"
    is_meant = isinstance(error, SystemExit) or (not is_standard and (code.co_code[at] == RAISE or not is_builtin and type(error).__module__.split(".")[0] not in ("decimal", "struct", "binascii", "zlib")))
    # The call itself fails where it finds no function, or one with other parameters.
    is_missing = isinstance(error, (AttributeError, TypeError)) and all(place.startswith(".probe/") for place in own)
    return {
        "ending": "missing" if is_missing else "refused" if is_meant else "crashed",
        "facts": [("throws", type(error).__name__)],
        "message": str(error)[:300],
        "place": own[-1] if own else "",
    }


async def awaited(result):
    while inspect.isawaitable(result):
        result = await result
    if not isinstance(result, collections.abc.AsyncIterator):
        return result
    items = []
    async for item in result:
        items.append(item)
        if len(items) >= MAX_ITEMS:
            break
    return items


def settled(result, run):
    """A coroutine's result, or an iterator's first items as a list."""
    if inspect.isawaitable(result) or isinstance(result, collections.abc.AsyncIterator):
        result = run(awaited(result))
    is_view = isinstance(result, (collections.abc.Iterator, collections.abc.MappingView))
    return list(itertools.islice(result, MAX_ITEMS)) if is_view else result


def run_in_new_loop(coroutine):
    return importlib.import_module("asyncio").run(coroutine)


def observe(call, values, run=run_in_new_loop):
    def state_of(value):
        return ";".join(" ".join(fact) for fact in facts_of("", value, [])).strip() if isinstance(value, (list, dict, set, bytearray)) else ""

    before = [state_of(value) for value in values]
    try:
        result = settled(call(*values), run)
    except (Exception, SystemExit) as error:
        return thrown(error)
    facts = facts_of("result", result, [])
    changed = ", ".join(state for state, was in zip(map(state_of, values), before) if state != was)
    if any(before):
        facts.append(("arguments", f"changed to {cut(changed)}" if changed else "unchanged"))
    return {"ending": "returned", "facts": facts}


def report(call, values):
    """The end of a probe. It exits 1 on a crash, and 2 where the function is missing."""
    seen = observe(call, values)
    code = {"crashed": 1, "missing": 2}.get(seen["ending"], 0)
    lines = [f"{seen['facts'][0][1]}: {seen['message']}"] if code else [*(f"> {what} = {value}" for what, value in seen["facts"]), "The call ended."]
    with os.fdopen(2 if code else 1, "wb") as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))
    os._exit(code)
