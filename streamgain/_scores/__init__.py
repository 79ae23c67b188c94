"""Scores that walk the counts: chance corrections, best cuts and split decisions."""
