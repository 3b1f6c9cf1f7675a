"""Loads modules in the sandbox and lists their functions, as `Exports` of compare/call.ts. It calls none of them."""

import datetime
import decimal
import inspect
import json
import os
import sys

from proofhouse_observe import ROOT, load
from proofhouse_values import capture

MARK = "proofhouse exports: "
# What examples use without importing it.
USUAL_NAMES = {"datetime": datetime, "dt": datetime, "timedelta": datetime.timedelta, "date": datetime.date, "Decimal": decimal.Decimal}


def is_own(value):
    file = getattr(sys.modules.get(getattr(value, "__module__", None)), "__file__", None) or ""
    return callable(value) and os.path.abspath(file).startswith(ROOT + os.sep) and "-packages/" not in file


def functions_of(module):
    for name in dir(module):
        value = getattr(module, name, None)
        if name.startswith("_") or not is_own(value):
            continue
        yield [name], value
        for member in dir(value) if inspect.isclass(value) else ():
            method = getattr(value, member, None)
            if not member.startswith("_") and is_own(method):
                yield [name, member], method


def required_by(function):
    """How many parameters come before the first with a default, or None where no parameter has one."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    defaults = [one.default is not one.empty for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    return defaults.index(True) if True in defaults else None


def call_of(example, callee):
    try:
        args, keywords = eval(f"(lambda *args, **keywords: (args, keywords))({example['args']}\n)", {**USUAL_NAMES})
        values = [capture(value) for value in [*args, *keywords.values()]]
    except (Exception, SystemExit):
        # It names a variable, or is a signature and no call.
        return None
    step = {**callee, "args": [{} for _ in args] + [{"name": name} for name in keywords]}
    return {"shape": [step], "input": values} if values else None


def main():
    job = json.load(sys.stdin)
    numbers, by_name, modules, required = {}, {}, {}, {}
    for name in job["modules"]:
        try:
            functions = list(functions_of(load(name)))
        except (Exception, SystemExit):
            continue
        modules[name] = {}
        for path, function in functions:
            # A method is made anew each time that it is looked up.
            number = numbers.setdefault(function if inspect.ismethod(function) else id(function), len(numbers))
            modules[name][json.dumps(path, separators=(",", ":"), ensure_ascii=False)] = number
            if (count := required_by(function)) is not None:
                required[number] = count
            if len(path) == 1:
                by_name.setdefault(path[0], {"from": name, "path": path})
    calls = [call_of(example, by_name[example["name"]]) for example in job["examples"] if example["name"] in by_name]
    print(f"\n{MARK}{json.dumps({'modules': modules, 'required': required, 'examples': [call for call in calls if call]})}", file=sys.__stdout__, flush=True)
    os._exit(0)


main()
