"""Reads the words of a target from its source: texts, numbers, and the names and values of options."""

import ast
import math
import re

MAX_TEXT = 64
# A table with thousands of entries would drown every other word.
MAX_PER_KIND = 250
MAX_RECORD = 40
OPTIONS = re.compile(r"^_?(o|kw|opts?|cfg|conf|params|flags)$|kwargs|options?|config|settings|defaults?", re.I)
# Their text is for people.
PROSE = re.compile(r"^(warn|warning|debug|info|exception|print)$|(Error|Exception|Warning)$")


def name_of(node):
    """`width` for `width`, `self.width`, `options['width']` and `options.get('width')`."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    return _lookup(node)[1]


def _lookup(node):
    holder = key = None
    if isinstance(node, ast.Subscript):
        holder, key = node.value, node.slice
    elif isinstance(node, ast.Call) and node.args and getattr(node.func, "attr", "") in ("get", "pop", "setdefault"):
        holder, key = node.func.value, node.args[0]
    text = constant_of(key)
    return (holder, text) if type(text) is str else (None, None)


def constant_of(node):
    """A text, a flag, or a number that a double holds. Otherwise None."""
    value = None
    if isinstance(node, ast.Constant):
        value = node.value.decode("latin-1") if type(node.value) is bytes else node.value
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        inner = constant_of(node.operand)
        value = -inner if type(inner) in (int, float) else None
    elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Mult, ast.Pow, ast.LShift)):
        left, right = constant_of(node.left), constant_of(node.right)
        if type(left) is int and type(right) is int:
            if isinstance(node.op, ast.Mult):
                value = left * right
            elif 0 <= right <= 300:
                value = left**right if isinstance(node.op, ast.Pow) else left << right
    if type(value) in (int, float):
        return value if abs(value) < 1e308 else None
    return value if type(value) is bool or (type(value) is str and len(value) <= MAX_TEXT) else None


def is_prose(node):
    """Whether the words below this node say nothing about input."""
    return isinstance(node, ast.Call) and bool(PROSE.search(name_of(node.func) or ""))


class Harvest:
    def __init__(self):
        self._kinds = {}

    def _add(self, kind, item):
        self._kinds.setdefault(kind, {})[repr(item)] = item

    def _name(self, name, is_option):
        self._add("names", name)
        if is_option:
            self._add("options", name)

    def _setting(self, name, node):
        for member in getattr(node, "elts", [node]):
            value = constant_of(member)
            if name is not None and value is not None:
                self._add("settings", [name, value])

    def read(self, node):
        """Adds what this one node holds."""
        if isinstance(node, (ast.Constant, ast.UnaryOp, ast.BinOp)):
            value = constant_of(node)
            if type(value) in (int, float):
                self._add("numbers", value)
            elif type(value) is str and value:
                self._add("texts", value)
        elif isinstance(node, (ast.Subscript, ast.Call)):
            holder, key = _lookup(node)
            if key is not None:
                self._name(key, OPTIONS.search(name_of(holder) or ""))
                for default in getattr(node, "args", [])[1:]:
                    self._setting(key, default)
        elif isinstance(node, ast.Compare):
            self._setting(name_of(node.left), node.comparators[0])
            self._setting(name_of(node.comparators[0]), node.left)
        elif isinstance(node, ast.Dict) and len(node.keys) <= MAX_RECORD:
            for key, value in zip(map(constant_of, node.keys), node.values):
                if type(key) is str:
                    self._name(key, type(constant_of(value)) is bool)
                    self._setting(key, value)

    def read_parameters(self, parameters):
        """A parameter with a default is an option, which a law passes on as `**options`."""
        positional = zip(reversed(parameters.args), reversed(parameters.defaults))
        for parameter, default in [*positional, *zip(parameters.kwonlyargs, parameters.kw_defaults)]:
            if default is not None:
                self._name(parameter.arg, True)
                self._setting(parameter.arg, default)

    def trimmed(self):
        """Thinned evenly where there is too much."""
        return {
            kind: list(items.values())[:: math.ceil(len(items) / MAX_PER_KIND)] for kind, items in self._kinds.items()
        }
