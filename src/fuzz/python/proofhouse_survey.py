"""Imports a project's modules in the sandbox, and tries their public functions on ordinary values.

Its one argument is JSON: the modules, the samples, the pairs of inverses, and the mark that starts its line of output.
"""

import asyncio
import base64
import copy
import importlib
import inspect
import json
import os
import pkgutil
import re
import signal
import sys

CALL_SECONDS = 1
MAX_FUNCTIONS = 60
MAX_PARAMETERS = 3
# A package with fewer functions at its top keeps them in its modules.
FEW_FUNCTIONS = 3
NOT_LIBRARY = re.compile(r"_.*|main|cli|setup|conftest|tests?|test_.*|laws")
OUTSIDE = re.compile(r"(\w+_)?(f|fp|file|filename|path|dir|directory|stream|host|cmd|command)")
KIND_BY_TYPE = [
    (r"str|Text|AnyStr", "text"),
    (r"bytes", "bytes"),
    (r"int", "number"),
    (r"float|real|number\w*", "real"),
    (r"(list|sequence|iterable|collection)\[str\]", "texts"),
    (r"(list|sequence|iterable|collection)(\[.*)?", "list"),
    (r"(dict|mapping|mutablemapping)(\[.*)?", "record"),
]
KIND_BY_NAME = [
    (r"n|i|num\w*|count|size|width|index|limit|max\w*|min\w*|columns|\w*seconds|\w*length", "number"),
    (r"args|argv|words|lines|names|keys|strings", "texts"),
    (r"arr\w*|list|items|values|xs|numbers|seq\w*|iterable", "list"),
    (r"o|d|obj\w*|record|mapping|doc", "record"),
]
KINDS = ["text", "record", "list", "texts", "number", "bytes"]

request = json.loads(sys.argv.pop())


class OutOfTime(BaseException):
    pass


def on_alarm(_signal, _frame):
    raise OutOfTime


def sample_of(kind):
    return request["samples"]["text"].encode() if kind == "bytes" else copy.deepcopy(request["samples"][kind])


def attempt(function, arguments):
    """What it returned and whether it was async, or None where it raises, hangs or gives nothing to check."""
    signal.setitimer(signal.ITIMER_REAL, CALL_SECONDS, CALL_SECONDS)
    try:
        value = function(*arguments)
        is_async = inspect.iscoroutine(value)
        value = asyncio.run(value) if is_async else value
        return None if value is None else (value, is_async)
    except BaseException:
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def is_equal(one, other):
    return bool(attempt(lambda: bool(one == other) or None, []))


def kinds_for(parameter):
    """The kinds that its annotation allows, or else all, with what its name suggests first."""
    if parameter.annotation is not parameter.empty:
        written = parameter.annotation if isinstance(parameter.annotation, str) else repr(parameter.annotation)
        written = re.sub(r"<class '|'>|\w+\.|'|^(?:typing\.)?(Union|Optional)\[", "", written)
        parts = re.findall(r"\w+(?:\[[^\]]*\])?", written)
        kinds = [kind for part in parts for pattern, kind in KIND_BY_TYPE if re.fullmatch(pattern, part, re.I)]
        if kinds:
            return kinds[:1]
    return [*(kind for pattern, kind in KIND_BY_NAME if re.fullmatch(pattern, parameter.name)), *KINDS]


def required_parameters(function):
    """None for a function that a law cannot call with plain values alone."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    required = [one for one in named if one.default is one.empty] or named[:1]
    is_out = any(one.kind == one.KEYWORD_ONLY or OUTSIDE.fullmatch(one.name) for one in required)
    return None if is_out or not 0 < len(required) <= MAX_PARAMETERS else required


def as_example(value):
    return {"!!binary": base64.b64encode(value).decode()} if isinstance(value, bytes) else value


def examine(name, function, known):
    """`known` is a kind and a first argument that a round trip has shown to fit."""
    choices = [kinds_for(parameter) for parameter in required_parameters(function)]
    for first in [known[0]] if known else choices[0]:
        kinds = [first, *(first if others == KINDS else others[0] for others in choices[1:])]
        example = [known[1] if known and at == 0 else sample_of(kind) for at, kind in enumerate(kinds)]
        arguments = copy.deepcopy(example)
        result = attempt(function, arguments)
        # A generator does nothing until it is read.
        if result and not inspect.isgenerator(result[0]):
            shape = {"kinds": kinds, "example": list(map(as_example, example)), "isAsync": result[1]}
            return {"name": name, "keepsArguments": arguments == example, **shape}
    return None


def inverses_of(name):
    module, _, name = name.rpartition(".")
    for write, read in request["inverses"]:
        if name.startswith(write):
            yield f"{module}.{read}{name[len(write):]}"
        elif name.endswith(write):
            yield f"{module}.{name[:-len(write)]}{read}"


def find_round_trip(write, functions):
    """A pair is drafted only where an example comes back equal. What was written is then an example for the reader."""
    samples = [("record", sample_of("record")), ("record", {"name": "box"})]
    for read in filter(functions.__contains__, inverses_of(write)):
        for kind, example in [*samples, *((kind, sample_of(kind)) for kind in KINDS)]:
            there = attempt(functions[write], [copy.deepcopy(example)])
            back = there and attempt(functions[read], [there[0]])
            # What passes any other value through untouched is about text.
            if back and is_equal(back[0], example) and (kind == "text" or not is_equal(there[0], example)):
                trip = {"write": write, "read": read, "kind": kind, "example": as_example(example)}
                return {**trip, "isAsync": there[1] or back[1]}, (kind, example), there[0]
    return None


def functions_of(module, package):
    names = getattr(module, "__all__", None) or list(vars(module))
    members = ((name, getattr(module, name, None)) for name in names if not NOT_LIBRARY.fullmatch(name))
    return {
        f"{module.__name__}.{name}": value
        for name, value in members
        if inspect.isfunction(inspect.unwrap(value) if callable(value) else value)
        and f"{value.__module__}.".startswith(f"{package}.")
        and required_parameters(value)
    }


def gather(package):
    module = importlib.import_module(package)
    functions = functions_of(module, package)
    inside = pkgutil.iter_modules(getattr(module, "__path__", [])) if len(functions) < FEW_FUNCTIONS else []
    for name in [name for _, name, _ in inside if not NOT_LIBRARY.fullmatch(name)]:
        found = attempt(importlib.import_module, [f"{package}.{name}"])
        # A function that took its module's name hides the module.
        if found and not any(known == f"{package}.{name}" for known in functions):
            functions.update(functions_of(found[0], package))
    return functions


def survey(functions):
    round_trips, known = [], {}
    for name, function in functions.items():
        found = function not in known and find_round_trip(name, functions)
        if found:
            trip, first, written = found
            round_trips.append(trip)
            known[function] = (name, first)
            kind = {str: "text", bytes: "bytes"}.get(type(written))
            known[functions[trip["read"]]] = (trip["read"], kind and (kind, written))
    # Only so many laws are written, and the two halves of a round trip are likely what the package is for.
    for name, function in functions.items():
        known.setdefault(function, (name, None))
    callables = (examine(name, function, first) for function, (name, first) in known.items())
    return {"callables": list(filter(None, callables)), "roundTrips": round_trips}


def main():
    signal.signal(signal.SIGALRM, on_alarm)
    sys.path[0] = os.getcwd()
    functions, errors = {}, []
    for package in request["modules"]:
        try:
            functions.update(gather(package))
        except BaseException as error:
            errors.append(f"import {package}: {type(error).__name__}: {error}")
    first = dict(list(functions.items())[:MAX_FUNCTIONS])
    outcome = {"error": errors[0]} if errors and not first else survey(first)
    os.write(1, f"\n{request['mark']}{json.dumps(outcome)}\n".encode())
    os._exit(0)


if __name__ == "__main__":
    main()
