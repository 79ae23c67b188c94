"""The decision tree behind `streamgain.river.EvidenceTreeClassifier`."""
