"""Running many cases, or many folds, on many cores."""
