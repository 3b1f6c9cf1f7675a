# Runs inside the tests of a project whose changed lines hold mutants, with `folder` defined.
# It switches mutants on and notes which are reached. Under pytest, it runs each test with each mutant that it reached, in a fork.
import builtins, json, os, signal, time
from os import environ, write  # Tests may mock these later.

with open(folder + "/settings.json") as file:
    settings = json.load(file)
log = os.open(folder + ".log", os.O_WRONLY | os.O_APPEND)
fixed = {int(name) for name in os.listdir(folder + "/on")}
allowance = dict.fromkeys(settings["replay"], settings["mutantMs"])
seen = set()
test = environ.get("PYTEST_CURRENT_TEST", "").rsplit(" ", 1)[0]
is_replay = False


def note(*words):
    write(log, (" ".join(map(str, words)) + "\n").encode(errors="replace"))


def on(mutant):
    if mutant not in seen:
        seen.add(mutant)
        if not is_replay:
            note("hit", mutant, test)
    return mutant in fixed


def begin(name):
    global test
    test = name
    seen.clear()


def in_fork(call, mutant):
    global is_replay
    child = os.fork()
    if child == 0:
        code = 0
        try:
            is_replay = True
            seen.clear()
            fixed.add(mutant)
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(2)
            call()
        except BaseException as error:
            code = 1 if mutant in seen and type(error).__name__ not in ("Skipped", "XFailed", "MemoryError") else 2
        finally:
            os._exit(code)
    return {0: "survived", 256: "noticed", signal.SIGALRM: "hung"}.get(os.waitpid(child, 0)[1], "unknown")


def replay(call, ms):
    """A failure counts only between two passes."""
    mutants = [mutant for mutant in sorted(seen) if allowance.get(mutant, 0) > 0]
    if not mutants or ms > settings["testMs"] or not hasattr(os, "fork") or in_fork(call, -1) != "survived":
        return
    for mutant in mutants:
        start = time.time()
        if start * 1000 > settings["until"]:
            return
        note("try", mutant)
        outcome = in_fork(call, mutant)
        is_sound = outcome == "survived" or in_fork(call, -1) == "survived"
        spent = (time.time() - start) * 1000
        allowance[mutant] = allowance[mutant] - spent if outcome == "survived" else 0
        note("end", mutant, outcome if is_sound else "unknown", round(spent))
        if not is_sound:
            return


on.begin, on.replay = begin, replay
builtins._proofhouse = on
