"""Goals that follow from their hypotheses and a few facts, by the arithmetic of polynomials."""
