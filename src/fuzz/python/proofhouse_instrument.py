"""Adds sensors to a module's syntax tree. Each new node takes an old one's position, so no line moves."""

import ast
from collections import namedtuple

from proofhouse_digests import FUNCTIONS, digest_of, is_docstring
from proofhouse_harvest import Harvest, is_prose
from proofhouse_sensors import LAW_SITES, PREFIX

# Methods of texts and patterns that decide something where no branch shows it.
SEARCHES = set(
    """startswith endswith find rfind index count split rsplit partition rpartition replace strip lstrip rstrip
    removeprefix removesuffix match fullmatch search sub subn findall finditer compile get""".split()
)
# Annotations may be kept as text, and a pattern of `match` allows no call.
UNTOUCHED_FIELDS = {"annotation", "returns", "type_params", "pattern", "ctx", "op", "ops"}
UNTOUCHED_NODES = {"Raise", "TypeAlias", "Import", "ImportFrom"}

# `inside` has the words of each function by its site. `sites` has the id, the digest and the line of each branch.
Words = namedtuple("Words", "outside inside sites")


def _placed(node, model):
    return ast.copy_location(node, model)


def _sense(sensor, site, model, *values):
    function = _placed(ast.Name(PREFIX + sensor, ast.Load()), model)
    return _placed(ast.Call(function, [_placed(ast.Constant(site), model), *values], []), model)


def _is_repeatable(node):
    """Whether evaluating it once more has no effect."""
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
        return all(isinstance(member, ast.Constant) for member in node.elts)
    return isinstance(node, (ast.Name, ast.Constant))


class Instrumenter:
    """`import_calls` is given for the law's file: by node, the number of each call of something imported."""

    def __init__(self, first_site, wants_digests, import_calls=None):
        self._next = first_site
        self._wants_digests = wants_digests
        self._import_calls = import_calls
        self._scope = []
        self._harvest = Harvest()
        self._inside = []
        self._sites = []
        self.function_sites = {}

    def rewrite(self, tree):
        self._visit(tree)
        return Words(self._harvest.trimmed(), self._inside, self._sites)

    def _site(self):
        self._next += 1
        return self._next - 1 if self._import_calls is None else (self._next - 1) % LAW_SITES

    def _branch(self, start, *own):
        """Called before the code is rewritten, since the digest is of the source."""
        site = self._site()
        if self._wants_digests:
            self._sites.append((site, digest_of(".".join(self._scope), *own), start.lineno))
        return site

    def _visit(self, node):
        kind = type(node).__name__
        if kind in UNTOUCHED_NODES or is_docstring(node):
            return node
        harvest = self._harvest
        if is_prose(node):
            self._harvest = Harvest()
        self._harvest.read(node)
        node = getattr(self, "_on_" + kind, self._descend)(node)
        self._harvest = harvest
        return node

    def _descend(self, node):
        for field, value in ast.iter_fields(node):
            if field in UNTOUCHED_FIELDS:
                continue
            if isinstance(value, list):
                value[:] = [self._visit(item) if isinstance(item, ast.AST) else item for item in value]
            elif isinstance(value, ast.AST):
                setattr(node, field, self._visit(value))
        return node

    def _count_block(self, block, site, model):
        at = 1 if block and is_docstring(block[0]) else 0
        model = block[at] if at < len(block) else model
        block.insert(at, _placed(ast.Expr(_sense("hit", site, model)), model))

    def _count_value(self, value, site):
        # The sensor gives None, so this is the value itself.
        return _placed(ast.BoolOp(ast.Or(), [_sense("hit", site, value), value]), value)

    def _on_ClassDef(self, node):
        self._scope.append(node.name)
        self._descend(node)
        self._scope.pop()
        return node

    def _on_function(self, node):
        is_named = isinstance(node, FUNCTIONS)
        self._scope.append(node.name if is_named else "<lambda>")
        site = self.function_sites[node] = self._branch(node, node, node.body)
        self._harvest = harvest = Harvest()
        harvest.read_parameters(node.args)
        self._descend(node)
        self._inside.append((site, harvest.trimmed()))
        self._scope.pop()
        if is_named:
            self._count_block(node.body, site, node)
        else:
            node.body = self._count_value(node.body, site)
        return node

    _on_FunctionDef = _on_AsyncFunctionDef = _on_Lambda = _on_function

    def _on_If(self, node):
        taken = self._branch(node.body[0], "if", node.test, node.body)
        passed = self._branch((node.orelse or [node])[0], "else", node.test, node.orelse)
        self._descend(node)
        self._count_block(node.body, taken, node)
        self._count_block(node.orelse, passed, node)
        return node

    def _on_block(self, node):
        site = self._branch(node.body[0], node, node.body)
        for part in ast.walk(node.pattern) if hasattr(node, "pattern") else ():
            self._harvest.read(part)
        self._descend(node)
        self._count_block(node.body, site, node.body[0])
        return node

    _on_For = _on_AsyncFor = _on_While = _on_ExceptHandler = _on_match_case = _on_block

    def _on_IfExp(self, node):
        taken = self._branch(node.body, "if", node.test, node.body)
        passed = self._branch(node.orelse, "else", node.test, node.orelse)
        self._descend(node)
        node.body, node.orelse = self._count_value(node.body, taken), self._count_value(node.orelse, passed)
        return node

    def _on_BoolOp(self, node):
        sites = [self._branch(value, node.op, node.values[: at + 2]) for at, value in enumerate(node.values[1:])]
        self._descend(node)
        node.values[1:] = map(self._count_value, node.values[1:], sites)
        return node

    def _on_collecting(self, node):
        field = "value" if isinstance(node, ast.DictComp) else "elt"
        site = self._branch(node, node)
        self._descend(node)
        if isinstance(getattr(node, field), ast.expr) and not isinstance(getattr(node, field), ast.Starred):
            setattr(node, field, self._count_value(getattr(node, field), site))
        return node

    _on_ListComp = _on_SetComp = _on_DictComp = _on_GeneratorExp = _on_collecting

    def _on_Compare(self, node):
        self._descend(node)
        left, right, operator = node.left, node.comparators[0], node.ops[0]
        if isinstance(operator, (ast.Is, ast.IsNot)):
            return node
        site = self._site()
        sensor = "within" if isinstance(operator, (ast.In, ast.NotIn)) else "compare"
        if self._import_calls is not None and isinstance(operator, ast.Eq):
            sensor = "equate"
        if _is_repeatable(right):
            node.left = _sense(sensor, site, left, left, right)
        else:
            node.left = _sense("left", site, left, left)
            then = _placed(ast.Name(PREFIX + sensor, ast.Load()), right)
            node.comparators[0] = _sense("right", site, right, right, then)
        return node

    def _on_Call(self, node):
        self._descend(node)
        callee, arguments = node.func, node.args
        if self._import_calls is not None:
            if node in self._import_calls:
                node.func = _sense("calling", self._import_calls[node], callee, callee)
            return _sense("output", self._site(), node, node)
        if getattr(callee, "attr", "") not in SEARCHES or not arguments or isinstance(arguments[0], ast.Starred):
            return node
        site = self._site()
        callee.value = _sense("left", site, callee.value, callee.value)
        arguments[0] = _sense("sought", site, arguments[0], arguments[0])
        return _sense("result", site, node, node)
