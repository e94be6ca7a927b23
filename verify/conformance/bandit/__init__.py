"""Plain arms, played one or k at a time."""
