"""Writing files: atomically, and never over an input."""
