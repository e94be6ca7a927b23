"""One file for each algorithm of this family that can be checked."""
