"""Stream the 14 weather rows of Quinlan (1986) and print each attribute's information gain."""

import csv
from collections import defaultdict
from pathlib import Path

import streamgain as sg

entropy = sg.RunningEntropy()
gains = defaultdict(sg.SplitGainTracker)

with Path(__file__).with_name("weather.csv").open(newline="") as file:
    for row in csv.DictReader(file):
        play = row.pop("play")
        entropy.update(play)
        for attribute, value in row.items():
            gains[attribute].update(value, play)

print(f"entropy of play: {entropy.get():.4f} bits")
for attribute in sorted(gains, key=lambda name: gains[name].get(), reverse=True):
    print(f"{attribute:<12} {gains[attribute].get():.4f}")
