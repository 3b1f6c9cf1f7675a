"""Calls a law on each argument list in input.py: python3 -I call-law.py FILE#FUNCTION SECONDS

The law runs in a child process, so that an exit, a crash or a hang cannot pass for a return.
"""

import importlib.util
import inspect
import json
import os
import re
import reprlib
import resource
import runpy
import select
import subprocess
import sys
import threading
import traceback

HERE = os.path.abspath(__file__)
MEMORY_BYTES = 512 * 2**20
# How long a thread or a task that the law left behind may still fail.
SETTLE_SECONDS = 2


def load(file, name):
    """Imports it as pytest would a test."""
    folder, module = os.path.split(file[: -len(".py")])
    while os.path.isfile(os.path.join(folder, "__init__.py")) and folder != os.getcwd():
        folder, package = os.path.split(folder)
        module = f"{package}.{module}"
    sys.path[:] = [folder, os.getcwd(), *(entry for entry in sys.path if entry != os.path.dirname(HERE))]
    if "." in module:
        importlib.import_module(module.rpartition(".")[0])
    loaded = importlib.util.module_from_spec(importlib.util.spec_from_file_location(module, file))
    sys.modules.setdefault(module, loaded)
    # From the source itself, since bytecode beside it may be of another law.
    with open(file, "rb") as source:
        exec(compile(source.read(), file, "exec", dont_inherit=True), vars(loaded))
    law = getattr(loaded, name, None)
    if not callable(law) or inspect.isgeneratorfunction(law) or inspect.isasyncgenfunction(law):
        raise LookupError(f"It defines no plain or async function named {name}.")
    return law


def limit_memory():
    try:
        with open("/proc/self/statm") as stream:
            used = int(stream.read().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + MEMORY_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    except (OSError, ValueError):
        pass  # Only Linux has this limit.


def describe(error):
    lines = ["".join(traceback.format_exception_only(type(error), error))[:2000].rstrip()]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != HERE]
    # A bare assert says nothing, so its line and the values in it are shown.
    if type(error) is AssertionError and not error.args and frames:
        values = list(traceback.walk_tb(error.__traceback__))[-1][0].f_locals
        brief = reprlib.Repr()
        brief.maxstring = brief.maxother = 200
        names = [name for name in dict.fromkeys(re.findall(r"\w+", frames[-1].line or "")) if name in values]
        lines = [f"AssertionError: {frames[-1].line}", *(f"  {name} = {brief.repr(values[name])}" for name in names)]
    # Where the stack runs out is chance.
    shown = frames[:4] if isinstance(error, RecursionError) else frames[-4:]
    return "\n".join(lines + [f"    at {frame.name} ({frame.filename}:{frame.lineno})" for frame in reversed(shown)])


def child(law, channel):
    os.set_inheritable(channel, False)
    encode = json.JSONEncoder().encode

    def send(kind, text=""):
        os.write(channel, encode([kind, text]).encode() + b"\n")

    def fail(error):
        if isinstance(error, MemoryError):
            send("endless")
        elif error is not None:
            send("raised", describe(error))

    def wait_for(awaitable, is_last):
        import asyncio

        async def wait():
            asyncio.get_running_loop().set_exception_handler(lambda _, context: fail(context.get("exception")))
            result = await awaitable
            if is_last:
                send("returned", "False" if result is False else "")
            if asyncio.all_tasks() - {asyncio.current_task()}:
                await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()}, timeout=SETTLE_SECONDS * is_last)
            return result

        return asyncio.run(wait())

    threading.excepthook = lambda failure: isinstance(failure.exc_value, SystemExit) or fail(failure.exc_value)
    try:
        calls = runpy.run_path(os.path.join(os.path.dirname(HERE), "input.py"))["CALLS"]
        file, _, name = law.rpartition("#")
        function = load(os.path.abspath(file), name)
        limit_memory()
        send("loaded")
        result = None
        for arguments in calls:
            result = function(*arguments)
            if inspect.isawaitable(result):
                result = wait_for(result, arguments is calls[-1])
        send("returned", "False" if result is False else "")
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.daemon or thread.join()
        send("settled")
    except BaseException as error:
        fail(error)


def parent(law, seconds):
    reading, writing = os.pipe()
    # A fixed seed gives each set the same order in every run, and optimizing would remove every assert.
    env = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONOPTIMIZE": ""}
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    argv = [sys.executable, "-B", HERE, law, seconds, str(writing)]
    process = subprocess.Popen(argv, env=env, pass_fds=[writing], **quiet)
    os.close(writing)
    messages = os.fdopen(reading, "rb", buffering=0)
    endless = (1, f"The law ran out of time ({seconds} s) or memory.")
    loaded, patience, verdict = False, None, endless
    while select.select([messages], [], [], patience)[0]:
        line = messages.readline()
        kind, text = json.loads(line) if line else ("exited", "")
        if kind == "loaded":
            loaded, patience = True, float(seconds)
        elif kind == "returned":
            no_verdict = (2, "The law gave False, which is no verdict. It must raise, or return nothing.")
            patience, verdict = SETTLE_SECONDS, no_verdict if text else (0, "The law returned.")
        else:
            if kind == "exited":
                code = process.wait()
                how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
                verdict = (1, f"The process {how} before the law returned.")
            elif kind != "settled":
                verdict = endless if kind == "endless" else (1, text)
            break
    process.kill()
    code, text = verdict if loaded else (2, f"The law did not load. {verdict[1]}")
    (sys.stderr if code else sys.stdout).buffer.write(f"{text}\n".encode(errors="backslashreplace"))
    sys.exit(code)


if __name__ == "__main__":
    given, sys.argv[1:] = sys.argv[1:], []
    if len(given) == 3:
        child(given[0], int(given[2]))
    else:
        parent(*given)
