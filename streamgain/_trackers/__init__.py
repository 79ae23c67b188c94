"""The four public trackers and their common base."""
