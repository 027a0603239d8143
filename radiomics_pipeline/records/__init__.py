"""Time-stamped hospital records, to a table whose rows see only their past."""
