"""Every number that tunes the router. They change the bill and the time taken, and never the promise."""

from dataclasses import dataclass

from labelsure.models.settings import Count, Growth, Positive, Positives, Share, Shares
from labelsure.models.text.settings import TextSettings


@dataclass(frozen=True, kw_only=True)
class RouterSettings(TextSettings):
    """The settings of `Adaptive`, with those of its models. Prices are in units of the expert's price.

    >>> RouterSettings(round_trips=6).round_trips
    6
    """

    # The pilot.
    break_even: Share = 0.85  # workers are not tried if the least possible bill is above this share of the expert's
    min_text_tasks: Count = 100  # with fewer, the text alone saves too little to be worth a dozen rounds
    pilot_scale: Positive = 0.4  # its size, over the square root of the number of tasks
    pilot_answers: Count = 6  # per task, at most
    pilot_checked: Share = 0.004  # of all tasks, at most, go to the expert; later checks teach more for the money
    pilot_min_checked: Count = 2  # in addition

    # The schedule.
    first_wave: Growth = 2.0  # in pilots
    wave_growth: Growth = 1.45
    first_release: Share = 0.04  # of the tasks are seen before the strikes are chosen
    release_limit: Share = 0.08  # of the tasks may be released in any round; more once many have been
    release_step: Share = 0.42  # of the remaining strikes may be risked in one round
    min_release_step: Positive = 0.4  # in strikes
    round_trips: Count = 10  # with people, all is released by this one; the expert may then need one more
    slow_waves: Count = 5  # with slow workers
    expert_rounds: Shares = (0.02, 0.06, 0.15, 0.4)  # a slow expert is asked when these shares of the tasks are seen
    slow_batch: Count = 3  # a round for people learns as much as this many rounds for machines

    # The cost curve, and the price of an error.
    first_error_price: Positive = 4.0  # until the first curve gives one
    min_error_price: Positive = 1e-3
    curve_tasks: Count = 4000  # the size of the sample of undecided tasks
    curve_groups: Count = 80  # of those, how many with different answers are planned
    curve_points: Count = 8
    curve_first_price: Positive = 0.8  # the error price at the first point
    curve_price_growth: Growth = 1.9  # from each point to the next
    risk_uncertainty: Positive = 0.22  # the relative error of the model's risks
    price_markup: Positive = 1.12  # the curve assumes that the audit's luck is known; without that, errors cost more
    risk_aversion: Positive = 0.2  # in choosing the strikes, the extra weight on the unluckiest tenth of runs
    strikes_weight: Positive = 30.0  # on the usual number of strikes, in errors seen
    forecast_quantiles: Shares = (0.03, 0.97)  # of the audit's luck
    forecast_margins: Positives = (0.8, 1.15)  # factors on the low and the high bill
    forecast_weight: Positive = 3.0  # on the model's risks being right, in errors seen

    # The audit's looks.
    scale_weight: Positive = 1.5  # on the model's risks being right, in errors seen
    reserve_looks: Positives = (2.0, 4.0)  # after one large look, these multiples of its strikes
    reserve_risk: Share = 0.001  # for each, as a share of the large look's; so many strikes need little of it
    sampling_handicap: Positive = 1.0  # a sampling test is chosen if it is cheaper even with this factor on its cost
    sampling_class: Share = 0.5  # and if every class may miss at least this share of the job's allowed errors
    look_growth: Growth = 1.5  # in a sampling test, from the strikes of each look to the next
    last_look: Share = 0.5  # its strikes, as a share of the allowed errors
    early_looks: Positive = 0.25  # each look's share of the risk falls with its strikes, to this power
    sheet_cost: Positive = 1.0  # what a round trip to the expert is worth, over the square root of the number of tasks

    # The look-ahead.
    shortlist: Count = 12  # how many it considers of the workers who can take every task
    shortlist_prices: Positives = (0.03, 0.3, 3.0)  # they are ranked at each of these error prices
    min_answer_rate: Share = 0.1  # a worker who skips more than the rest of their tasks is no longer asked
    search_depth: Count = 5  # answers
    search_nodes: Count = 400
    min_branch_risk: Share = 0.01  # a branch with less than this share of the task's risk is not followed
    unsupported_risk: Share = 0.1  # for that test, the least risk of a label that cannot be released
    third_class_odds: Positive = 3.0  # the third class gets its own branch if it is this much likelier than the fourth
    price_offset: Positive = 0.02  # added to prices when workers are ranked by use, so that tiny prices do not decide

    # Actions. A band has a low, a middle and a high factor on the error price.
    early_share: Share = 0.45  # of the tasks get extra answers, so that the model sees what more answers can do
    early_band: Positives = (0.84, 1.2, 1.2)
    middle_band: Positives = (0.5, 1.0, 1.2)
    late_band: Positives = (0.8, 1.0, 1.3)  # once all tasks are open
    safe_release: Positive = 0.6  # while waves grow, the highest expected cost of the error in a release
    few_purchases: Share = 0.04  # for fewer than this share of the tasks, purchases get no round of their own
    enough_releases: Share = 0.3  # of a release step: if more is ready, purchases that barely pay can wait

    # Asking the expert early, to learn.
    disputes_until: Share = 0.8  # of the tasks are open
    dispute_above: Positive = 2.0  # times `max_error`: under a sampling test, a safer task is likely to be released
    free_disputes: Share = 0.6  # the share that is sent early, of the tasks that the expert would get in the end
    max_free_disputes: Positive = 0.7  # in one round, in pilots
    paid_disputes: Positive = 0.05  # sent in addition, in pilots
    recheck_step: Positive = 0.3  # tasks that cannot be released go in steps of this share of the expert's labels
    recheck_rest: Growth = 1.5  # all go at once if fewer than this many steps remain

    # Exploration: buying answers to learn who is good.
    exploration_payoff: Positive = 0.3  # the share of the value of perfect information that it is expected to win
    exploration_growth: Growth = 2.4  # by how much one round may multiply the precision of a worker's skill
    exploration_checked: Count = 2000  # tasks with the expert's label that are considered
    exploration_unchecked: Count = 1500  # and tasks without it
    exploration_tasks: Count = 600  # of those, the most informative are used
    exploration_per_person: Count = 40  # answers in a round, since everyone else waits for them
    exploration_min_price: Positive = 1e-4  # added to each price, so that a free worker is not tested without end
    regret_draws: Count = 40_000  # of workers' accuracies, in one round
    regret_tasks: Positives = (100, 3000)  # the fewest and the most tasks that share those draws
    usable_quantile: Share = 0.8  # if no worker can take every task, a task's best worker is taken to rank here

    # The price clock, for bidders.
    clock_team: Count = 3  # how many workers a task needs: two answers, and one to break a tie
    clock_step: Share = 0.9  # the factor on a price that falls
    clock_min_step: Positive = 1e-3  # so that a price can reach zero
    clock_tasks: Count = 32  # the sample on which bidders are compared
    clock_optimism: Positive = 1.0  # at first, a bidder is taken to be this many standard deviations better
    clock_optimism_until: Share = 0.25  # of the tasks are open
    clock_accuracy_weight: Positive = 0.2  # at 1, the best worker would be paid all that they save

    # Recall of each class. A class's allowance is the number of its members that may be missed.
    recall_margin: Share = 0.55  # the share of the allowance to aim for
    recall_tasks: Count = 20_000  # the size of the sample of answered tasks
    recall_checked: Count = 4000  # how many of the expert's latest labels are used
    watch_above: Positive = 0.3  # a class is watched if its expected loss is above this share of the aim
    misses_among_many: Positive = 2.5  # with dozens of classes, one is watched only after so many found misses
    max_watched: Count = 64  # classes
    smallest_class: Count = 50  # rows
    size_margin: Share = 0.7  # a class is watched from this share of that size, since sizes are only estimated
    recall_weight: Positive = 0.5  # on the risks being right and errors hitting classes by their size, in errors
    recall_prior_loss: Positive = 0.7  # of the aim: the most that workers are taken to miss, until errors are seen
    dispute_risk: Share = 0.15  # the least risk of a disputed task; riskier checked tasks count for less
    recall_borrowing: Share = 0.35  # of later tasks' allowance may be used now, since audits show what is missed
    surcharge_discount: Share = 0.7  # at 1, a release would save nothing, and no first answer would pay
    negligible_loss: Share = 0.1  # of the aim for one task: a smaller chance never holds a release back

    # Spot checks, which show whether all workers miss members of a small class.
    small_below: Share = 0.25  # a class is small if its allowance is below this share of the job's allowed errors
    fewest_found: Count = 20  # rows; a class of which the workers find fewer gets no checks
    text_safe_risk: Share = 0.01  # the text model tells risks apart down to this; only safer tasks need such checks
    max_check_rate: Share = 0.15  # of the releases, audits included
    unchecked_share: Share = 0.5  # of the tasks may be released before any check, times the share that may be missed

    # A budget that may be too small.
    pilot_budget: Share = 0.25  # the pilot has no more tasks than the expert could label for this share of it
    cost_uncertainty: Positive = 0.06  # the relative error of the cost curve, apart from the risks
    min_chance: Share = 0.1  # of finishing; below it, the budget does not change the number of strikes
    budget_step: Share = 0.8  # once it cannot pay for all routes, one round plans to spend this share of what is left

    # Active learning, when the tasks have content. *Labels* are the expert's, besides audits.
    learning_above: Share = 0.5  # content of unknown use is tried if the expert would get more than this share
    fewest_labels: Positive = 3.0  # before any release, times the errors expected or allowed to the power 2/3
    least_batch: Positive = 0.5  # in pilots
    batch_growth: Positives = (0.11, 0.8)  # a batch, as a share of the labels so far: with machines, and with people
    early_growth: Positive = 0.5  # far from the end, small batches gain little, so they may grow to this share
    early_batch: Share = 0.035  # but only to this share of the tasks that the expert would get
    batch_share: Shares = (0.3, 0.6)  # any batch is at most this share of those tasks: with machines, and with people
    capped_batch: Share = 0.15  # of the tasks, if a cap on the sheets leaves room for only one batch
    batch_with_workers: Share = 0.45  # the factor on a batch, when there are workers too
    drawn_share: Share = 0.08  # of a batch is drawn by risk, which tests the risks; the rest are the least certain
    learned_below: Positive = 0.35  # all may be released once the expert would get only this share of the labels more
    early_risk: Positive = 0.8  # before that, only tasks with less than this share of the mean risk that is allowed
    release_trips: Count = 4  # with people, this many of the round trips are kept for releases
    learning_gain: Positive = 1.5  # in choosing the strikes: how much more a label saves for also teaching the model
    learning_looks: Positives = (2.0, 0.2)  # in place of `look_growth` and `last_look`; more labels replace large looks
    learning_hope: Share = 0.3  # for the low forecast: labels to come, over the geometric mean of those had and wanted
    text_curve_groups: Count = 300  # in place of `curve_groups`, since hardly two tasks have the same risk

    # Restarts.
    replayed_rounds: Count = 40  # a new instance repeats the fits of at most this many of the last rounds
