"""Fitting a model's risks to what the audit found."""

PRIOR_STRIKES = 5.0  # the weight of the belief that the risks need no scaling


def audit_scale(strikes: float, expected: float) -> float:
    """The factor for all risks, if those of the audited labels add up to `expected`."""
    return (PRIOR_STRIKES + strikes) / (PRIOR_STRIKES + expected)
