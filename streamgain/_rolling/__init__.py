"""The value after every row of a table, as live trackers would have given it."""
