"""What several algorithms share.

`estimates` holds what was observed, `one_arm` the two ways to choose an arm, `confidence` HC-UCB's bounds,
and `planning` backward induction.
"""
