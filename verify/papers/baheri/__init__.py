"""A. Baheri, Hierarchical Upper Confidence Bounds for Constrained Online Learning."""

PAPER = "A. Baheri, Hierarchical Upper Confidence Bounds for Constrained Online Learning"
