"""What the search calls. It keeps a call with made-up arguments from having effects, and notes one that cannot repeat."""

import asyncio
import json
import os
import sys
import types

import proofhouse_observe

# A listing counts too, since the two versions have other files.
EFFECTS = frozenset(
    """os.chdir os.chmod os.chown os.exec os.fork os.kill os.killpg os.link os.listdir os.mkdir os.posix_spawn os.remove
    os.rename os.rmdir os.scandir os.symlink os.system os.truncate os.utime socket.bind socket.connect socket.getaddrinfo
    socket.sendto sqlite3.connect subprocess.Popen""".split()
)
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT
UNSTEADY = frozenset(
    """now utcnow today time time_ns monotonic monotonic_ns perf_counter perf_counter_ns process_time
    random getrandbits urandom getpid""".split()
)
UNSTEADY_OWNERS = frozenset(["time", "posix", "datetime", "date", "Random"])

seen = types.SimpleNamespace(is_armed=False, effects=False, is_unsteady=False, loop=None)
encode = json.JSONEncoder().encode


def is_importing(frame):
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None


def audit(event, args):
    if seen.is_armed and (event in EFFECTS or (event == "open" and args[2] & WRITES)) and not is_importing(sys._getframe()):
        seen.effects = True
        raise PermissionError("A compared call may have no effects.")


def profile(frame, event, function):
    if event != "c_call" or function.__name__ not in UNSTEADY:
        return
    file = frame.f_code.co_filename
    # A log's time stamps, and an event loop's timers, reach no result.
    if "/logging/" in file or "/asyncio/" in file or "proofhouse_" in file or is_importing(frame):
        return
    owner = function.__self__
    kinds = owner.__mro__ if isinstance(owner, type) else type(owner).__mro__
    names = [owner.__name__] if isinstance(owner, types.ModuleType) else [kind.__name__ for kind in kinds]
    # `moment.time()` only reads its own value.
    is_own_time = function.__name__ == "time" and not isinstance(owner, types.ModuleType)
    seen.is_unsteady |= not is_own_time and not UNSTEADY_OWNERS.isdisjoint(names)


def load(module):
    try:
        return proofhouse_observe.load(module)
    except (Exception, SystemExit):
        return types.SimpleNamespace()


def run(coroutine):
    seen.loop = seen.loop or asyncio.new_event_loop()
    return seen.loop.run_until_complete(coroutine)


def guarded(call, values, watches):
    """Watching for the clock makes a call many times slower, so the search says when."""
    seen.effects = seen.is_unsteady = False
    seen.is_armed = True
    try:
        observation = proofhouse_observe.observe((lambda *given: watching(call, given)) if watches else call, values, run)
    finally:
        sys.setprofile(None)
        seen.is_armed = False
    if seen.effects:
        return encode({"ending": "effects", "facts": []})
    return encode({**observation, "isUnsteady": True} if seen.is_unsteady else observation)


def watching(call, values):
    sys.setprofile(profile)
    return call(*values)


sys.addaudithook(audit)
