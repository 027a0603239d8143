"""The feature engines. Each has `measure(prepared, settings)`, which gives a `Measurement`."""
