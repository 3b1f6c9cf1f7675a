"""One Hypothesis run, which prints whether it found an input that breaks the buggy release and not the fixed one.

Usage: python3 peer.py ID BUGGY_PROJECT FIXED_PROJECT SECONDS SEED
"""

import json
import multiprocessing
import os
import sys
import time


def load(project, case):
    sys.path.insert(0, project)
    return getattr(__import__("laws"), case)


def breaks(law, arguments):
    try:
        law(*arguments)
    except Exception:
        return True
    return False


def serve(project, case, pipe):
    """Two releases of one library cannot share a process."""
    law = load(project, case)
    while True:
        pipe.send(breaks(law, pipe.recv()))


def main(case, buggy, fixed, seconds, seed):
    pipe, other_end = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(fixed, case, other_end))
    server.start()
    law = load(buggy, case)

    import hypothesis
    from strategies import CASES

    def is_the_bug(arguments):
        if not breaks(law, arguments):
            return False
        pipe.send(arguments)
        return not pipe.recv()

    def finish(found):
        print(json.dumps({"found": found, "tries": tries}), flush=True)
        server.kill()
        os._exit(0)

    trigger, strategies = CASES[case]
    if not is_the_bug(trigger):
        server.kill()
        sys.exit(f"The trigger of {case} does not tell its two releases apart.")
    tries, deadline = 0, None

    @hypothesis.seed(int(seed))
    @hypothesis.settings(
        max_examples=10**9, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(hypothesis.strategies.tuples(*strategies))
    def search(arguments):
        nonlocal tries, deadline
        # Its start-up is not counted, as ours is not.
        deadline = deadline or time.monotonic() + float(seconds)
        tries += 1
        if is_the_bug(arguments):
            finish(True)
        if time.monotonic() > deadline:
            finish(False)

    search()
    finish(False)


if __name__ == "__main__":
    main(*sys.argv[1:])
