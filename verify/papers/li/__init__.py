"""S. Li's slides on combinatorial multivariant bandits."""

import verify

PAPER = verify.Paper(
    "S. Li, Combinatorial Multivariant Multi-Armed Bandits with Applications to Episodic Reinforcement "
    "Learning and Beyond (a transcript of the slides)",
    reading="The verdicts are about a transcript of the slides, which may garble formulas, and not about the "
    "full paper. The slides omit constants and most proofs, so those here are ours.",
)
