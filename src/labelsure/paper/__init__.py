"""The mathematics of Jain, Bhat, Gujar, Zoeter and Narahari's quality-assuring bandit. See `docs/paper.md`.

All of it assumes two classes, and workers who err independently, each with one fixed chance of being right: a quality.
"""

from labelsure.paper.constraints import CONSTRAINTS, Additive, Chernoff, Constraint, ExactError, Linear, Squared
from labelsure.paper.knapsack import SOLVERS, Solver, exact, greedy

__all__ = [
    "CONSTRAINTS",
    "SOLVERS",
    "Additive",
    "Chernoff",
    "Constraint",
    "ExactError",
    "Linear",
    "Solver",
    "Squared",
    "exact",
    "greedy",
]
