"""Runs of every released algorithm, on public names alone, so that any release can play them.

`python trajectories.py` prints them as JSON. tests/fixtures/trajectories.json holds a release's output.
"""

import hashlib
import json
from pathlib import Path

import numpy as np

import hcb

PROBLEMS = Path(__file__).parents[2] / "examples/problems"
ALGORITHMS = {
    "bandit": ["ucb", "ucb1", "cucb", "random"],
    "top-k": ["cucb", "random"],
    "linear": ["linucb", "random"],
    "drawn-features": ["linucb"],
    "hierarchical": ["hc-ucb", "hc-ucb-level-by-level", "hc-ucb-two-level", "hc-ucb-safe", "random"],
    "scalable": ["hc-ucb-scalable", "random"],
    "cascade": ["triggered-cucb", "random"],
    "influence": ["triggered-cucb", "random"],
    "coverage": ["cucb-mt", "per-edge-cucb", "random"],
    "episodic": ["evi", "ovi", "random"],
    "dense-mdp": ["evi", "ovi"],
}
GAMES = [f"{name} on {problem}" for problem, names in ALGORITHMS.items() for name in names]
ROUNDS = 20_000  # Long enough for the bonuses of EVI and OVI to fall below their ceilings.


def problem_called(name):
    if name == "drawn-features":
        return hcb.make_problem(
            {"kind": "linear", "theta": [0.5, 0.3, 0.2, 0.1, 0.4], "noise": 0.2, "arms": 9}
        )
    if name == "dense-mdp":
        weights = 1.0 + np.arange(3 * 2 * 3).reshape(3, 2, 3) ** 2 % 7
        return hcb.Episodic(3, 0, [[0.1, 0.5], [0.9, 0], [0.3, 0.4]], weights / weights.sum(2, keepdims=True))
    settings = {"safe": 2} if name == "hierarchical" else {}
    return hcb.make_problem(hcb.load_problem(PROBLEMS / f"{name}.toml").to_dict() | settings)


def trajectory(game, seed):
    name, _, problem = game.partition(" on ")
    run = hcb.simulate(name, problem_called(problem), ROUNDS, seed, record=True)
    actions = np.round(run.actions.astype(float), 6) + 0.0  # A scale is a float, whose last bits may differ.
    return {"actions": hashlib.sha256(actions.tobytes()).hexdigest()[:16], "regret": float(run.regret[-1])}


if __name__ == "__main__":
    rows = (f' "{game}": {json.dumps([trajectory(game, seed) for seed in range(3)])}' for game in GAMES)
    print("{\n" + ",\n".join(rows) + "\n}")
