"""Feature kernels and formulas. All but `shape2d` serve any number of dimensions."""
