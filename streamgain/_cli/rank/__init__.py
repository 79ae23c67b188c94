"""`streamgain rank`: from a file to a ranked table."""
