"""From structure to sympy, under the comments that are in force."""
