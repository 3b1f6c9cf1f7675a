"""Names a branch by its own code, so that two versions show which of their branches differ."""

import ast
import hashlib

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# By type of node, the fields that are branches of their own.
NESTED = {
    **dict.fromkeys(["If", "IfExp"], ("body", "orelse")),
    **dict.fromkeys(["For", "AsyncFor", "While", "ExceptHandler", "match_case", "Lambda"], ("body",)),
    **dict.fromkeys(["FunctionDef", "AsyncFunctionDef"], ("body",)),
}
# These do not change what runs.
IGNORED = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx"}


def is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and type(node.value.value) is str


def _write(item, parts):
    if isinstance(item, list):
        parts.append("[")
        for member in item:
            if not is_docstring(member):
                _write(member, parts)
        parts.append("]")
    elif isinstance(item, ast.AST):
        kind = type(item).__name__
        parts.append(kind)
        for field, value in ast.iter_fields(item):
            if field not in IGNORED and field not in NESTED.get(kind, ()):
                _write(value, parts)
    else:
        parts.append(hex(item) if type(item) is int else ascii(item))


def digest_of(*items):
    """Of texts, nodes and lists of nodes, without positions, docstrings or the bodies of the branches in them."""
    parts = []
    _write(list(items), parts)
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
