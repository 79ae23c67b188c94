"""`streamgain watch`: from a stream of lines to changes."""
