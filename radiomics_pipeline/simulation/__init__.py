"""Simulated cohorts. Everything written from here is labelled as simulated."""
