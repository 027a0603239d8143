"""Learners, tuning, validation, statistics and SHAP. Reads no files."""
