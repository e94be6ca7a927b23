"""Draw, vary, describe and recall instances. Only this folder uses the private names of Hypothesis."""
