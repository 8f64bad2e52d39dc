"""What a report's terms mean, for a reader who has not seen the manual."""

from collections.abc import Iterable

_MEANINGS = {
    # Policies
    "adaptive": "labelsure's own policy. It buys an answer only where it is worth its price.",
    "ccb-ns": "A policy of the paper. It tests the cheapest set of workers that may be good enough, and then uses it.",
    "ccb-s": "A policy of the paper. It tests every worker until it is sure of one set, and then uses that set.",
    "ccb-se": "A policy of the paper. It is like ccb-s, but stops testing workers who can no longer be chosen.",
    "epsilon-greedy": "A baseline. It asks every worker now and then, and otherwise the set that seems best.",
    "explore-then-auction": "A baseline. It asks every worker for a time, and then holds an auction for the rest.",
    "majority": "A baseline. It takes the vote of a few random workers on each task.",
    "pass-or-fail": "It only tests whether labels that you already have are within the target.",
    # Cost and error
    "Saving on the expert": "How much less it cost than having the expert label every task.",
    "Target kept": "The runs with no more wrong labels than the target allows.",
    "Cost": "All that was paid, the expert included.",
    "Error": "The share of labels that are wrong: they differ from what the expert would say.",
    "Assured": "Whether the policy promises to keep the target. The expert's random checks back that promise.",
    "Saving on all answers": "How much less it cost than buying every recorded answer, which carries no promise.",
    # The bill
    "Pilot": "The first tasks, which show how hard the job is.",
    "Learning": "Answers bought to find out which workers are good.",
    "Routing": "The workers' answers that decide labels.",
    "Audit": "The expert's random checks of those labels.",
    "Left to expert": "Tasks that the workers and the text could not settle, and the expert labelled.",
    "Held": "Answers that you had before the job began.",
    # Further figures
    "Settled by text": "Tasks that the text model settled, with no answer bought.",
    "Saved by text": "What the expert would have charged for those. Workers might have settled them for less.",
    "Optimal cost": "Giving every task to the cheapest set of workers that truly meets the target, or to the expert.",
    "Cost regret": "The true cost of all the work, less the optimal cost.",
    "Regret with penalty": "The paper's regret: the cost regret, mixed with a penalty for the chance of a miss.",
    "Constraint violations": "Tasks labelled by a set of workers that is too weak for the target, by the paper's rule.",
    "Exploration tasks": "Tasks that the expert labelled so that the policy could learn.",
    "Delta": "How near any set's error bound comes to the target. The nearer, the longer learning takes.",
    "Exploration bound": "The most exploration tasks that the policy should need, in theory.",
    "Printed exploration bound": "The same bound, as the paper states it.",
    "Printed lower bound": "The paper's bound on the least exploration that any policy needs.",
    # Workers
    "Bid": "The least that the worker would take for one answer.",
    "Profit": "Their pay, less what the work cost them.",
    "Estimated accuracy": "Their share of right answers, as judged from the answers bought.",
    "True accuracy": "Their share of right answers in the whole recording or simulation. No policy sees it.",
}


def explain(words: Iterable[str]) -> dict[str, str]:
    """The meaning of each of these words that is a term."""
    return {word: _MEANINGS[word] for word in words if word in _MEANINGS}
