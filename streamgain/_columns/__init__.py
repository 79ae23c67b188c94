"""Batch input: arrays, columns and frames of any library, reduced to distinct rows."""
