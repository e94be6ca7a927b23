"""S. Li's slides on combinatorial multivariant bandits. Verdicts are about a transcript of them."""

PAPER = (
    "S. Li, Combinatorial Multivariant Multi-Armed Bandits with Applications to Episodic Reinforcement "
    "Learning and Beyond (a transcript of the slides)"
)
