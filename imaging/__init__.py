"""Files to pixels with geometry, and pixels to features. Knows no outcome."""
