"""What may make a case's features mislead: artefacts in the lesion, and repeated pictures."""
