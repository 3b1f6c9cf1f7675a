"""Finds where a law's file calls what it imports. Coverage misses native code, and counts a guard."""

import ast
import inspect
import re

from proofhouse_harvest import name_of

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
CONDITIONAL = {"If", "IfExp", "BoolOp", "For", "AsyncFor", "While", "ExceptHandler", "Match"}
CONDITIONAL |= {"ListComp", "SetComp", "DictComp", "GeneratorExp"}
# A method of one of these only reads imported data, as in `UNITS.get(unit)`.
DATA = (dict, list, tuple, set, frozenset, str, re.Pattern)


def reads_data(callee, module):
    """Whether it is a method of plain data, which only the loaded `module` can show."""

    def value_of(node):
        holder = value_of(node.value) if isinstance(node, ast.Attribute) else module
        return inspect.getattr_static(holder, name_of(node), None)

    return isinstance(callee, ast.Attribute) and type(value_of(callee.value)) in DATA


def find_import_calls(tree, law, is_standard):
    """By node: the callee, whether only an early end can skip it, and the function that it stands in."""
    imported = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias for alias in node.names if not is_standard(alias.name)]
            imported.update(alias.asname or alias.name.partition(".")[0] for alias in names)
        elif isinstance(node, ast.ImportFrom) and (node.level or not is_standard(node.module)):
            imported.update(alias.asname or alias.name for alias in node.names)

    def is_imported(node):
        return is_imported(node.value) if isinstance(node, ast.Attribute) else getattr(node, "id", None) in imported

    calls = {}

    def visit(node, within, is_certain):
        if within and isinstance(node, ast.Call) and is_imported(node.func):
            calls[node] = (name_of(node.func), is_certain, within)
        if isinstance(node, FUNCTIONS):
            # Decorators and defaults run while the file loads.
            for child in node.body if isinstance(node.body, list) else [node.body]:
                visit(child, node, getattr(node, "name", None) == law)
            return
        for child in ast.iter_child_nodes(node):
            # An assertion's message is made only when it fails.
            if not (isinstance(node, ast.Assert) and child is node.msg) and not isinstance(child, ast.Raise):
                visit(child, within, is_certain and type(node).__name__ not in CONDITIONAL)

    visit(tree, None, False)
    return calls
