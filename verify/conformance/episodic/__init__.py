"""MDPs in which a round is an episode, and an action is a policy."""
