"""Learner settings that several pages share."""

from overlapcore.ui.settings import Choice, Switch

C = Choice(
    "C",
    "C",
    "The SVMs' cost of a training error. Higher fits the rows more closely.",
    "1",
    {text: text for text in ("0.01", "0.1", "1", "10", "100", "1000")},
)
GAMMA = Choice(
    "gamma",
    "γ (gamma)",
    "Higher gives a narrower RBF kernel. “scale” is 1/features on standardised rows.",
    "scale",
    {text: text for text in ("scale", "0.001", "0.01", "0.03", "0.1", "0.3", "1", "3", "10")},
)
ONE_AGAINST_ALL = Switch("ova", "One against all", "One model a class, as in paper 1.", False)


def gamma_value() -> float | str:
    return GAMMA.value if GAMMA.value == "scale" else float(GAMMA.value)
