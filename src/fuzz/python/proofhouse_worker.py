"""The process in which a Python law and its target run during a search. engine/launch.ts says how it is spoken to."""

import json
import os
import resource
import sys
import traceback

import proofhouse_sensors as sensors
from proofhouse_calls import Caller
from proofhouse_coverage import Coverage
from proofhouse_loader import Importer

BATCHES, MESSAGES = 3, 4
# On top of what loading took, as in templates/call-law.py.
MEMORY_BYTES = 512 * 2**20
# So that whatever overflows the stack here does so in a probe too, which has fewer frames of its own.
SPARE_FRAMES = 50


def limit_memory():
    try:
        with open("/proc/self/statm") as stream:
            used = int(stream.read().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + MEMORY_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    except (OSError, ValueError):
        pass  # Only Linux has this limit.


def serve(setup):
    for descriptor in (BATCHES, MESSAGES):
        os.set_inheritable(descriptor, False)
        os.set_blocking(descriptor, True)
    batches, messages = os.fdopen(BATCHES, "rb"), os.fdopen(MESSAGES, "wb")
    # The target may replace what the module `json` holds.
    encode, decode = json.JSONEncoder(separators=(",", ":")).encode, json.JSONDecoder().decode

    def send(**message):
        messages.write(encode(message).encode() + b"\n")
        messages.flush()

    sensors.install()
    coverage = Coverage()
    caller = Caller(setup, coverage)
    importer = Importer(setup, coverage, caller.unhurried)
    try:
        law = importer.load_law()
    except BaseException as error:
        send(kind="unloadable", reason="".join(traceback.format_exception_only(type(error), error)).strip())
        return
    sensors.is_loading = False
    limit_memory()
    sys.setrecursionlimit(sys.getrecursionlimit() + SPARE_FRAMES)
    send(kind="ready", hasTarget=coverage.has_target)
    for line in batches:
        outcomes = caller.run(law, decode(line.decode()))
        # Calls in functions that have not run belong to the file's other laws.
        calls = [
            {"callee": callee, "isCertain": is_certain, "wasMade": at in sensors.made_calls}
            for at, within, callee, is_certain in importer.import_calls.values()
            if within in coverage.entered
        ]
        send(kind="done", outcomes=outcomes, harvests=sensors.harvests, importCalls=calls, sites=importer.sites)
        sensors.harvests.clear()
        importer.sites.clear()


if __name__ == "__main__":
    try:
        serve(json.loads(sys.argv.pop()))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    # A thread that the target left behind must not keep the process alive.
    os._exit(0)
