"""Policies choose whom to ask. They see integer-coded arrays and prices, and do no I/O."""

from pkgutil import resolve_name

from labelsure.errors import InputError
from labelsure.policies.base import Ask, Decision, Looks, Outlook, Policy, Release
from labelsure.policies.view import View

__all__ = ["POLICIES", "Ask", "Decision", "Looks", "Outlook", "Policy", "Release", "View", "make_policy"]

# Named rather than imported, so that nobody waits for a policy that they do not use.
POLICIES = {
    "adaptive": "adaptive:Adaptive",
    "ccb-ns": "paper.ccb_ns:CcbNs",
    "ccb-s": "paper.ccb_s:CcbS",
    "ccb-se": "paper.ccb_se:CcbSe",
    "epsilon-greedy": "paper.epsilon_greedy:EpsilonGreedy",
    "explore-then-auction": "paper.explore_then_auction:ExploreThenAuction",
    "majority": "majority:Majority",
    "pass-or-fail": "pass_or_fail:PassOrFail",
}


def make_policy(policy: str | Policy) -> Policy:
    if isinstance(policy, Policy):
        return policy
    if policy in POLICIES:
        made: Policy = resolve_name(f"{__name__}.{POLICIES[policy]}")()
        return made
    from importlib.metadata import entry_points  # slow, and only for another package's policies

    added = {point.name: point for point in entry_points(group="labelsure.policies")}
    if policy not in added:
        raise InputError(f"There is no policy {policy!r}. Choose one of: {', '.join([*POLICIES, *added])}.")
    kind: type[Policy] = added[policy].load()
    return kind()
