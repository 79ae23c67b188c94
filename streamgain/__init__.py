"""Entropy and information gain on streams, one label at a time."""

from streamgain._functions import entropy, information_gain
from streamgain._monitor.change import Change
from streamgain._monitor.monitor import LabelMonitor
from streamgain._other import OTHER
from streamgain._rolling.functions import rolling_entropy, rolling_gain
from streamgain._scores.decision import SplitDecision
from streamgain._scores.ranking import FeatureScore
from streamgain._trackers.entropy import RunningEntropy
from streamgain._trackers.ranker import FeatureRanker
from streamgain._trackers.split_gain import SplitGainTracker
from streamgain._trackers.threshold import Cut, ThresholdGainTracker
from streamgain._trackers.tracker import COMPILED

__version__ = "0.2.0"

__all__ = [
    "COMPILED",
    "OTHER",
    "Change",
    "Cut",
    "FeatureRanker",
    "FeatureScore",
    "LabelMonitor",
    "RunningEntropy",
    "SplitDecision",
    "SplitGainTracker",
    "ThresholdGainTracker",
    "entropy",
    "information_gain",
    "rolling_entropy",
    "rolling_gain",
]
