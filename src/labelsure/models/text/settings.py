"""The text model's priors and limits. The router's settings extend them."""

from dataclasses import dataclass

from labelsure.models.settings import Count, ModelSettings, Positive, Positives, Share


@dataclass(frozen=True, kw_only=True)
class TextSettings(ModelSettings):
    """Each group of features has length 1, times its weight. The group of words and pairs has weight 1."""

    # Features.
    max_characters: Count = 5000  # of each text; the rest is not read
    idf_power: Positive = 0.75  # at 1, rare words would weigh as in the usual TF-IDF
    pair_weight: Positive = 0.6  # of two words in a row, beside a word
    character_weight: Positive = 0.9  # of a word's character n-grams
    intercept_weight: Positive = 0.5
    topics: Count = 30
    topic_weight: Positive = 0.45
    vector_weight: Positive = 1.5  # of the embeddings
    neighbours: Count = 10  # toward which a task's embedding is moved
    smoothing: Share = 0.6  # how far it is moved in each step
    smoothing_steps: Count = 2

    # The regressions. A *cost* is the weight of one label against the penalty on the features' weights.
    label_cost: Positive = 4.5
    name_weight: Positive = 1.8  # on a task being like a label's name and description
    correction_cost: Positive = 3.0
    correction_offset: Positive = (
        0.8  # the factor on the log-chances from the answers, which the correction starts from
    )
    answer_weight: Positive = 0.15  # of a task that only workers have labelled; the expert's label counts as 1
    answered_tasks: Count = 10_000  # such tasks are added until there are this many training tasks
    training_limit: Count = 100_000  # tasks in all
    passes: Positives = (2, 20)  # over the training tasks in one fit: the fewest and the most
    steps: Count = 8000  # in one fit, if that is within those passes

    # Naive Bayes.
    guesses: Count = 20_000  # tasks, besides the training tasks
    sharpness: Positive = 2.0  # the factor on the regression's scores, which gives each guess its weight
    term_prior: Positive = 0.8  # in tasks

    # Stacking. A *trial* is what the models said of a task before it was answered.
    text_stack: Positives = (0.9, 0.55)  # the usual weights of the regression and of naive Bayes
    answer_stack: Positives = (0.3, 0.15, 0.55, 0.92)  # of those two, the correction and the answers
    stack_deviation: Positive = 0.13  # the prior's standard deviation for those weights
    bias_deviation: Positive = 0.3  # and for each class's bias
    trials: Count = 4000  # how many of the latest are kept
    first_share: Share = 0.65  # of the first round's tasks are learned from, and the rest are then trials
    recency: Positive = 1.0  # a trial's weight is the share of today's labels that was known then, to this power
    evidence: Positive = 3.0  # the z-score at which the content is taken to say something

    # Calibration.
    tails: Positives = (6.5, 20)  # the usual ones, without and with answers; lower means that risk falls more slowly
    tail_deviation: Positive = 0.7  # the prior's standard deviation for its logarithm
    slope_deviation: Positive = 0.25  # and for that of the slope
