"""One module for each command. The command line is a thin layer over these functions."""
