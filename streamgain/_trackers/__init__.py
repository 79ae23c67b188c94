"""The four public trackers and the vocabulary that they share."""
