"""Studies by landmarks: training, evaluation, alerts and pages."""
