"""Calls the law on a batch of inputs, and turns whatever happens into the outcomes of worker/protocol.ts."""

import contextlib
import signal
import threading
import time
import warnings
from collections.abc import Awaitable

import proofhouse_sensors as sensors
from proofhouse_signature import HANG, describe_failure
from proofhouse_values import build_input, size_of

# What a call that ran out of time is charged, so that the search learns to avoid its like.
TIMEOUT_STEPS = 5_000_000
TICK_SECONDS = 0.02
# How long a task that the law left behind may still fail.
SETTLE_SECONDS = 0.05


class OutOfTime(BaseException):
    """Raised at every tick once a call is past its limits, so that one `except` cannot keep a loop alive."""


class Caller:
    def __init__(self, setup, coverage):
        self._file = setup["file"]
        self._observes = setup.get("observes")
        self._coverage = coverage
        self._focus = frozenset()
        self._batch = {}
        # When the call that is running began, and the processor's time at its first tick.
        self._began = self._processor = None
        self._is_late = False
        # One that comes between two calls is charged to the next. No probe will confirm it, and that is reported.
        self._stray_error = None
        self._mistake = None
        threading.excepthook = lambda failure: self._on_stray_error(failure.exc_value)
        warnings.filterwarnings("always", "coroutine .* was never awaited")
        warnings.showwarning = self._on_warning

    def _on_stray_error(self, error):
        if not isinstance(error, SystemExit):
            self._stray_error = self._stray_error or error

    def _on_warning(self, message, category, filename, *_):
        if filename == self._file and str(message).endswith("was never awaited"):
            self._mistake = f"{category.__name__}: {message}"

    def _wait_for(self, awaitable):
        import asyncio

        async def wait():
            loop = asyncio.get_running_loop()
            loop.set_exception_handler(lambda _, context: self._on_stray_error(context.get("exception")))
            result = await awaitable
            if asyncio.all_tasks() - {asyncio.current_task()}:
                await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()}, timeout=SETTLE_SECONDS)
            return result

        return asyncio.run(wait())

    @contextlib.contextmanager
    def unhurried(self):
        """Rewriting a module that a call imports is not the call's own time."""
        began, self._began, paused = self._began, None, time.monotonic()
        try:
            yield
        finally:
            self._processor = None
            self._began = began and began + time.monotonic() - paused

    def _tick(self, _signal, _frame):
        began = self._began
        if began is None:
            return
        self._coverage.collect()
        if self._processor is None:
            self._processor = time.process_time()
        limit, waited = self._batch["milliseconds"] / 1000, time.monotonic() - began
        # On a busy machine a call may run out of time without having had the processor. It gets a second turn.
        self._is_late |= waited > limit and (time.process_time() - self._processor > limit / 2 or waited > 2 * limit)
        if self._is_late or self._coverage.steps > self._batch["steps"]:
            raise OutOfTime

    def _call(self, law, values):
        """Returns what the law returned, and what it raised."""
        arguments = build_input(values)
        self._coverage.begin()
        self._is_late, self._processor, self._mistake = False, None, None
        try:
            try:
                self._began = time.monotonic()
                result = law(*arguments)
                if result is not None and isinstance(result, Awaitable):
                    result = self._wait_for(result)
            finally:
                self._began = None
        except BaseException as error:
            self._began = self._stray_error = None
            return None, error
        stray, self._stray_error = self._stray_error, None
        return result, stray

    def _judge(self, law, values):
        result, error = self._call(law, values)
        coverage = self._coverage
        outcome = {"reached": coverage.end(), "steps": coverage.steps}
        if self._observes:
            outcome["focused"] = sorted(self._focus.intersection(coverage.counts))
        if coverage.steps > self._batch["steps"]:
            # The tick that stopped it came by the clock.
            outcome["steps"] = self._batch["steps"] + 1
            signature, in_law = HANG, True
        elif self._is_late:
            outcome["steps"] = TIMEOUT_STEPS
            signature, in_law = HANG, True
        elif self._mistake:
            return {**outcome, "mistake": self._mistake}
        elif error is not None:
            signature, in_law, mistake = describe_failure(error, self._file, sensors.equated)
            if mistake:
                return {**outcome, "mistake": mistake}
        else:
            if result is False:
                outcome["returnedFalse"] = True
            elif self._observes and isinstance(result, str):
                outcome["result"] = result
            return outcome
        outcome["reached"] |= not in_law
        return {**outcome, "failure": {"signature": signature, "byTarget": not in_law, **coverage.failed_path()}}

    def _outcome(self, law, values):
        outcome = self._judge(law, values)
        if "failure" in outcome or "mistake" in outcome:
            return outcome
        features = self._coverage.claim_features(size_of(values))
        if not features:
            return outcome if len(outcome) > 2 else outcome["steps"] if outcome["reached"] else -1
        # An input with new features is called once more, to trace it.
        sensors.tracing = trace = sensors.Trace()
        second = self._judge(law, values)
        sensors.tracing = None
        # Tracing is slow, so running out of time shows nothing. Any other failure of a second call does.
        if "failure" in second and second["failure"]["signature"] != HANG:
            return second
        return {**outcome, "features": features, "trace": trace.as_json()}

    def run(self, law, batch):
        self._batch = batch
        if "focus" in batch:
            self._focus = frozenset(batch["focus"])
        outcomes = []
        # Python checks for signals even inside a regular expression.
        signal.signal(signal.SIGALRM, self._tick)
        signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
        for values in batch["inputs"]:
            if time.time() * 1000 >= batch["deadline"]:
                break
            outcome = self._outcome(law, values)
            outcomes.append(outcome)
            if type(outcome) is dict and "failure" in outcome and outcome["failure"]["signature"] == batch.get("until"):
                break
        signal.setitimer(signal.ITIMER_REAL, 0)
        return outcomes
