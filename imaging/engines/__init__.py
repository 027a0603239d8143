"""The feature engines. Each has `measure(scan, roi, settings)`, for a preprocessed scan."""
