"""Many runs of a learner on a problem, their saved form, and the comparison of two such results."""
