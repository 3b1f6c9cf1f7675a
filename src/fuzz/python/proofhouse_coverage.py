"""Turns what the sensors saw of one call into the features and paths of worker/protocol.ts."""

from collections import Counter

import proofhouse_sensors as sensors
from proofhouse_sensors import LAW_SITES

# As in worker/sites.ts. A site's id may be larger, and two may share a counter, which only blurs the feedback.
SITES = 2**18
BUCKETS = 4
BUCKET_OF = (0, 0, 1, 2, 2, 2, 2, 2)


class Coverage:
    def __init__(self):
        self.counts = Counter()
        self.steps = 0
        self.entered = set()
        self.has_target = False
        # By the site of a function: its own words, and those that its module still holds back.
        self._unreleased = {}
        self._passed = set()
        # For each feature, the size that a passing input must be under to claim it.
        self._branch_bars = {}
        self._mark_bars = {}

    def add_module(self, outside, inside):
        """A module's words count in full only once a call has run their code."""
        sensors.harvests.append({**outside, "isIdle": True})
        of_module = [outside]
        for site, harvest in inside:
            self._unreleased[site] = ([harvest], of_module)
            self.has_target |= site >= LAW_SITES

    def begin(self):
        sensors.hits.clear()
        sensors.marks.clear()
        sensors.equated.clear()
        self.counts.clear()
        self.steps = 0

    def collect(self):
        """Also called during a long call, to keep the list of hits short."""
        self.steps += len(sensors.hits)
        taken = sensors.hits[:]
        sensors.hits.clear()
        self.counts.update(taken)

    def end(self):
        """Returns whether the call ran any of the target."""
        self.collect()
        if not self.entered.issuperset(self.counts):
            for site in self.counts:
                self.entered.add(site)
                for held in self._unreleased.pop(site, ()):
                    sensors.harvests.extend(held)
                    held.clear()
        return max(self.counts, default=0) >= LAW_SITES

    def claim_features(self, size):
        """After a pass: the features for which this input is the first, or the smallest by a clear margin."""
        claimed = []
        bar = (size - 1) / 1.3
        bars = self._branch_bars
        for site, times in self.counts.items():
            bucket = 0 if site < LAW_SITES else BUCKET_OF[times] if times < 8 else 3
            key = site * BUCKETS + bucket
            if key not in bars or size < bars[key]:
                bars[key] = bar
                self._passed.add(site)
                counter = site if site < LAW_SITES else LAW_SITES + site % (SITES - LAW_SITES)
                claimed.append(counter * BUCKETS + bucket)
        bars = self._mark_bars
        for mark in tuple(sensors.marks):
            if mark not in bars or size < bars[mark]:
                bars[mark] = bar
                claimed.append((SITES + mark) * BUCKETS)
        return claimed

    def failed_path(self):
        path = [site for site in self.counts if site >= LAW_SITES]
        return {"path": path, "suspects": [site for site in path if site not in self._passed]}
