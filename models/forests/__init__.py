"""Random forests that a model file can hold."""
