"""Which rows still count: all of them, a window of them, or a fading share of each."""
