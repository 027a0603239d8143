"""Feature kernels and formulas. All but those of shape serve any number of dimensions."""
