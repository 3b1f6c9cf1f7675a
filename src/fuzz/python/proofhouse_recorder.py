"""Runs inside a project's tests, under any runner, and writes down each call that they make into the project.

The test files call `watch` on whatever they are about to call. javascript/recorder.script.ts does the same job.
"""

import inspect
import itertools
import json
import os
import sys
import types

from proofhouse_values import capture

MAX_STEPS, MAX_LINE, MAX_CALLS, MAX_INSTANCES = 10, 20_000, 400, 2000
FILE = os.environ["PROOFHOUSE_CALLS"]
with open(f"{FILE}.sources") as listing:
    SOURCES = {os.path.realpath(path) for path in json.load(listing)}
# Taken now, since a test may replace `open`.
descriptor, write, encode = os.open(FILE, os.O_WRONLY | os.O_APPEND | os.O_CREAT), os.write, json.JSONEncoder().encode

# By id: an object that a call returned, that call, and the calls that brought the object to its present state.
instances = {}
written = {}
is_own_module = {}
order = itertools.count()


def is_own(module):
    if not isinstance(module, str):
        return False
    if module not in is_own_module:
        is_own_module[module] = os.path.realpath(getattr(sys.modules.get(module), "__file__", None) or "") in SOURCES
    return is_own_module[module]


def export_of(function):
    """The module that defines a function or a class, and the names that lead to it."""
    module = getattr(function, "__module__", None)
    if not is_own(module):
        return None
    path = getattr(function, "__qualname__", "").split(".")
    found = sys.modules[module]
    for name in path:
        found = getattr(found, name, None)
    if found is function:
        return module, path
    return next(((module, [name]) for name, value in vars(sys.modules[module]).items() if value is function), None)


def callee_of(function):
    """Where a function comes from: a module or an instance, and a path."""
    if id(function) in instances:
        return instances[id(function)], []
    if not isinstance(function, types.MethodType):
        return export_of(function)
    owner, name = function.__self__, function.__name__
    if getattr(owner, name, None) != function or name.startswith("_"):
        return None
    if id(owner) in instances:
        return instances[id(owner)], [name]
    export = export_of(owner) if isinstance(owner, type) else None
    return export and (export[0], [*export[1], name])


def argument_of(value):
    try:
        return types.SimpleNamespace(value=capture(value), origin=None)
    except (ValueError, RecursionError):
        return instances.get(id(value))


def write_down(steps):
    numbers = {id(step): at for at, step in enumerate(steps)}
    shape, values = [], []
    for step in steps:
        values += [arg.value for _, arg in step.args if not arg.origin]
        args = [{**({"name": name} if name else {}), **({"step": numbers[id(arg.origin)]} if arg.origin else {})} for name, arg in step.args]
        source = step.source if isinstance(step.source, str) else numbers[id(step.source.origin)]
        shape.append({"from": source, "path": step.path, "args": args, **({"isAwaited": True} if step.is_awaited else {})})
    line = encode({"shape": shape, "input": values})
    lines = written.setdefault(encode(shape[-1]), set())
    if len(line) <= MAX_LINE and len(lines) < MAX_CALLS and line not in lines:
        lines.add(line)
        write(descriptor, f"{line}\n".encode())


def record(source, path, function, args, keywords):
    """A call with an argument that cannot be written down, such as a callback, is made and forgotten."""
    given = [(name, argument_of(value)) for name, value in [*((None, value) for value in args), *keywords.items()]]
    if any(arg is None or (name and not name.isidentifier()) for name, arg in given):
        return function(*args, **keywords)
    used = [arg for _, arg in given if arg.origin] + ([] if isinstance(source, str) else [source])
    made = types.SimpleNamespace(order=next(order), source=source, path=path, args=given, is_awaited=False)
    steps = sorted({id(step): step for one in used for step in one.history}.values(), key=lambda step: step.order) + [made]
    if len(steps) > MAX_STEPS:
        return function(*args, **keywords)
    write_down(steps)
    result = function(*args, **keywords)
    if not isinstance(source, str) and len(steps) < MAX_STEPS:
        source.history = steps

    def track(value):
        is_function = isinstance(value, types.FunctionType)
        if id(value) not in instances and is_own((value if is_function else type(value)).__module__):
            if len(instances) >= MAX_INSTANCES:
                del instances[next(iter(instances))]
            # Holding the object keeps its id from being used again.
            instances[id(value)] = types.SimpleNamespace(value=value, origin=made, history=steps)
        return value

    async def later():
        return track(await result)

    made.is_awaited = inspect.iscoroutine(result)
    return later() if made.is_awaited else track(result)


def watch(function):
    try:
        callee = callee_of(function)
    except Exception:
        # A mock or a lazy object may object to being looked at.
        return function
    return (lambda *args, **keywords: record(*callee, function, args, keywords)) if callee else function
