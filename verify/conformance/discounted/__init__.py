"""MDPs in which a round is one step."""
