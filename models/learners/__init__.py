"""The learners that a study can name. Each is fitted to a `Design`, and stored as plain data."""
