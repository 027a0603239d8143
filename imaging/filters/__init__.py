"""Derived images, computed only where the lesion needs them."""
