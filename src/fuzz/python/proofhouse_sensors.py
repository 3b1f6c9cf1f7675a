"""What instrumented code calls. Each sensor returns the value that it was given, and runs none of the target's code."""

import builtins
import re
from itertools import islice

from proofhouse_patterns import to_literal

# The sensors are built-in names that start with this. Two underscores would be mangled in a class.
PREFIX = "_proofhouse_"
MAX_PAIRS, MAX_TEXTS, MAX_PER_SITE, MAX_LENGTH, MAX_PATTERNS = 150, 40, 20, 80, 400
# Sites below this are in the law's own file, as in worker/sites.ts.
LAW_SITES = 2**12
# Each site has this many marks, for what was seen of values there.
MARKS = 1024
NUMBERS = (int, float)
TEXTS = (str, bytes)
COLLECTIONS = (list, tuple, set, frozenset, dict)
DATA = (str, int, re.Pattern, float, bytes, *COLLECTIONS)
UNUSUAL = re.compile(r"[^A-Za-z]")

# The site of each branch taken in this call. The sensor is the list's own `append`, which costs no frame.
hits = []
marks = set()
harvests = []
made_calls = set()
# The two sides of the law's latest `==`.
equated = []
tracing = None
is_loading = True

_mark = marks.add
_lefts = {}
_nearest = {}
_patterns = set()


class Trace:
    def __init__(self):
        self.pairs, self.texts, self._per_site = {}, {}, {}

    def pair(self, site, left, right):
        used = self._per_site.get(site, 0)
        if used >= MAX_PER_SITE or len(self.pairs) >= MAX_PAIRS:
            return
        pair = (_word(left), _word(right))
        if None not in pair and pair[0] != pair[1] and pair not in self.pairs:
            self.pairs[pair] = None
            self._per_site[site] = used + 1

    def text(self, value):
        if type(value) in TEXTS and value and len(self.texts) < MAX_TEXTS:
            self.texts[_word(value[:MAX_LENGTH])] = None

    def as_json(self):
        return {"pairs": list(self.pairs), "texts": list(self.texts)}


def _word(value):
    kind = type(value)
    if kind in TEXTS and len(value) <= MAX_LENGTH:
        return value if kind is str else value.decode("latin-1")
    return value if kind in NUMBERS and abs(value) < 1e308 else None


def _note_pattern(pattern, flags):
    key = (pattern, flags, is_loading)
    if key in _patterns or len(_patterns) >= MAX_PATTERNS * (1 if is_loading else 2):
        return
    _patterns.add(key)
    literal = to_literal(pattern, flags)
    if literal:
        harvests.append({"patterns": [literal], "isIdle": is_loading})


def _approach(site, distance):
    if distance < _nearest.get(site, 99):
        _nearest[site] = distance
        _mark(site * MARKS + 100 + distance)


def compare(site, left, right):
    kind = type(left)
    if kind is str:
        if type(right) is str:
            is_equal = left == right
            _mark(site * MARKS + is_equal)
            if not is_equal and len(right) > 1 and left[:1] == right[0]:
                same = 1
                while same < 24 and left[same : same + 1] == right[same : same + 1]:
                    same += 1
                _approach(site, 24 - same)
    elif (kind is int or kind is float) and type(right) in NUMBERS and abs(left) < 1e300 > abs(right):
        gap = left - right
        if -1 <= gap <= 1:
            _mark(site * MARKS + 4 + int(gap * 2))
        else:
            _mark(site * MARKS + 7 + (gap > 0))
            _approach(site, int(abs(gap)).bit_length())
    if tracing:
        tracing.pair(site, left, right)
    return left


def equate(site, left, right):
    equated[:] = left, right
    return compare(site, left, right)


def within(site, member, holder):
    if tracing:
        if type(holder) in TEXTS:
            tracing.text(member)
            tracing.pair(site, holder, member)
        # A short text is often a set of characters.
        if type(holder) in COLLECTIONS or (type(holder) in TEXTS and type(member) in TEXTS and len(member) == 1):
            for other in list(islice(holder, MAX_PER_SITE)):
                tracing.pair(site, member, other)
    return member


def left(site, value):
    # Holding any other object would put off its finalizer.
    _lefts[site] = value if type(value) in DATA or value is re or site < LAW_SITES else None
    return value


def right(site, value, sensor):
    sensor(site, _lefts.pop(site, None), value)
    return value


def sought(site, value):
    if tracing:
        holder = _lefts.get(site)
        pattern = value if holder is re else holder
        if type(pattern) is re.Pattern:
            _note_pattern(pattern.pattern, pattern.flags)
        elif holder is re and type(value) in TEXTS:
            _note_pattern(value, 0)
        else:
            for member in value[:MAX_PER_SITE] if type(value) is tuple else (value,):
                within(site, member, holder)
    return value


def result(site, value):
    """Whether a search found anything, where, and which groups of a pattern took part."""
    kind, base, before = type(value), site * MARKS, _lefts.pop(site, None)
    if kind in TEXTS:
        growth = len(value) - len(before) if type(before) is kind else 0
        _mark(base + (16 + max(-3, min(6, growth)) if value else 11))
        if tracing and growth:
            tracing.text(value)
    elif kind is int:
        _mark(base + 30 + max(-1, min(value, 2)))
    elif kind is re.Match or kind is list or kind is tuple:
        parts = value.groups()[:12] if kind is re.Match else value[:3]
        _mark(base + 40 + len(parts))
        for at, part in enumerate(parts):
            _mark(base + 400 + at * 3 + (0 if part is None else 1 if type(part) in TEXTS and not part else 2))
    elif kind is re.Pattern:
        _note_pattern(value.pattern, value.flags)
    else:
        _mark(base + 54 + (value is None or value is False))
    return value


def output(site, value):
    """What a call in the law returned. Round trips fail on input that looks like their own output."""
    if type(value) is str:
        _mark(site * MARKS + 60 + len(value).bit_length())
        for code in map(ord, set(UNUSUAL.findall(value, 0, 64))):
            _mark(site * MARKS + 500 + (128 + code.bit_length() if code > 127 else 48 if 48 <= code <= 57 else code))
        if tracing:
            tracing.text(value)
    else:
        _mark(site * MARKS + (90 if value is None else 92 if value is False else 93))
    return value


def calling(call, callee):
    """The law is about to call an import. What runs while it loads does not count."""
    if not is_loading:
        made_calls.add(call)
    return callee


def install():
    for sensor in (compare, equate, within, left, right, sought, result, output, calling):
        setattr(builtins, PREFIX + sensor.__name__, sensor)
    setattr(builtins, PREFIX + "hit", hits.append)
