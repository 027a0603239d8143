"""scikit-learn transformers that screen, select and score columns."""
