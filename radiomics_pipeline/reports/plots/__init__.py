"""Figures. Each function draws one table, and is given nothing else."""
