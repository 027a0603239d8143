"""The numbers of a report, as named tables. Figures are drawn from these and nothing else."""
