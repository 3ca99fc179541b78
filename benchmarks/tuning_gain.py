"""Macro-F1 of the tuned separating scheme less the plain learner's, by nested 10-fold CV.

The scheme was designed on paper 1's sets, with other folds. The held-out sets only checked it.
"""

from collections.abc import Iterator, Sequence

import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.harness import Measurement
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.data.splitting import stratified_sample
from overlapcore.experiments.fitting import Split
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.scorers import scorer
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_dataset
from overlapcore.models.rows import fit_on
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.papers.published import XIONG_SETS

HELD_OUT = ("haberman", "phoneme", "wine", "breast-cancer", "gaussians", "moons", "clusters")
TUNED = ("c45", "ripper", "nb", "knn", "svm", "rbf-svm")
TARGETS = {"nb": 0.045, "svm": 0.045}
MAX_ROWS = 1000
SEED = 0


def load(name: str) -> Dataset:
    """A generator's rows at 4:1, or a catalogue set, sampled if it is large."""
    if name not in CATALOGUE:
        return generate(name, GeneratorSettings(ratio=4))
    dataset = load_dataset(name)
    return dataset.take(stratified_sample(dataset.y, MAX_ROWS))


def gains(name: str, learners: Sequence[str]) -> pd.Series:
    """Each learner's mean gain over the outer folds of one set."""
    data = load(name)
    scoring = scorer(METRICS["macro_f1"], data.positive)
    folds = StratifiedKFold(10, shuffle=True, random_state=SEED).split(data.X, data.labels)
    table = pd.DataFrame(columns=list(learners), dtype=float)
    for fold, (train, test) in enumerate(folds):
        held = data.take(test)
        known, unseen = Split(data, train, held.X, held.labels, SEED).preprocessed
        for key in learners:
            learner = LEARNERS[key].build(seed=SEED)
            tuned = SeparatingClassifierCV(learner, scoring, random_state=SEED)
            after, before = (
                f1_score(held.labels, fit_on(model, known).predict(unseen.X), average="macro")
                for model in (tuned, learner)
            )
            table.loc[fold, key] = after - before
    return table.mean().rename(name)


def run() -> Iterator[Measurement]:
    for title, names in (("paper 1's sets", XIONG_SETS), ("held-out sets", HELD_OUT)):
        missing = [name for name in names if name in CATALOGUE and not CATALOGUE[name].available]
        jobs = (delayed(gains)(name, TUNED) for name in names if name not in missing)
        table = pd.DataFrame(Parallel(n_jobs=-1)(jobs))
        skipped = f"; skipped, not available: {', '.join(missing)}" if missing else ""
        for key in TUNED:
            # The targets are means over all ten sets; a mean over fewer is only reported.
            judged = names is XIONG_SETS and not missing
            each = ", ".join(f"{name} {gain:+.3f}" for name, gain in table[key].items())
            yield Measurement(
                f"Tuning gain, {LEARNERS[key].label}, {title}",
                table[key].mean(),
                at_least=TARGETS.get(key, 0.0) if judged else None,
                detail=each + skipped,
            )
