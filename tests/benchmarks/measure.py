"""Timing side by side, and printing a figure beside its target."""

import gc
import time
from collections import Counter

import numpy as np

TALLY = Counter()


def seconds(*actions, budget=1.0):
    """The best time of each action. They take turns, so that noise falls on all alike."""
    best = [float("inf")] * len(actions)
    start = time.perf_counter()
    for _ in range(25):
        for index, action in enumerate(actions):
            before = time.perf_counter()
            action()
            best[index] = min(best[index], time.perf_counter() - before)
        if time.perf_counter() - start > budget:
            break
    gc.collect()
    return best


def report(work, value, at_least=None, at_most=None, note=""):
    verdict = ""
    if at_least is not None or at_most is not None:
        met = value >= at_least if at_most is None else value <= at_most
        TALLY[result := "met" if met else "MISSED"] += 1
        verdict = f"{f'>= {at_least:g}' if at_most is None else f'<= {at_most:g}'} {result}"
    print(f"{work:<62} {value:>9.4g}  {verdict:<17} {note}", flush=True)


def race(work, ours, peer_name, peer, rows, target=None, peer_rows=None, budget=1.0):
    """Report how many times faster than the peer we are. A slow peer may take fewer rows."""
    our_time, peer_time = seconds(ours, peer, budget=budget)
    our_ns, peer_ns = our_time / rows * 1e9, peer_time / (peer_rows or rows) * 1e9
    report(work, peer_ns / our_ns, target, note=f"{our_ns:,.1f} ns; {peer_name} {peer_ns:,.1f}")


def draw(classes, rows, kind=int, seed=0):
    """A list of evenly drawn labels, as integers or strings."""
    names = [f"label {code}" if kind is str else code for code in range(classes)]
    return [names[code] for code in np.random.default_rng(seed).integers(classes, size=rows)]
