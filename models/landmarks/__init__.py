"""Risks that are renewed at each landmark, with competing causes."""
