import numpy as np
import pytest

from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.fitting import Fit
from overlapcore.experiments.plan import make_plan
from overlapcore.experiments.ranking import rank, ranking_table, verdict
from overlapcore.experiments.runner import results_of

PLAIN = np.array([0.5, 0.7, 0.6, 0.4, 0.8])
WOBBLE = np.array([-0.02, -0.01, 0, 0.01, 0.02])


@pytest.fixture
def scored(spec, table):
    """Results with the given fold scores, by "method" or "method:learner"; None is a failure."""

    def make(scores, missing=0, rare=10):
        contenders = {Contender.of(*name.split(":")): folds for name, folds in scores.items()}
        learners = [
            contender.learner for contender in contenders if contender.method == "plain"
        ] or ["nb"]
        settings = spec(
            methods=[contender.method for contender in contenders], learners=learners, folds=5
        )
        plan = make_plan(settings, settings.contenders, table(a=20, b=rare))

        def fit(value):
            return Fit("boom") if value is None else Fit(values={"f1": value})

        done = {
            (fold, contender): fit(values[fold.number])
            for fold in list(plan.folds())[: 5 - missing]
            for contender, values in contenders.items()
        }
        results = results_of(plan, done, 5 * len(contenders))
        return results, "f1", results.levels[0]

    return make


def test_a_steady_gain_is_a_clear_win(scored):
    found = scored({"plain:nb": PLAIN, "separating:nb": PLAIN + 0.03 + WOBBLE})
    assert verdict(*found) == (
        "At 2:1, Separating · Naive Bayes has the highest Minority F1 (0.630) and beats "
        "Plain · Naive Bayes by 0.030 (0.001 to 0.059)."
    )


def test_the_same_gain_is_not_clear_once_adjusted_for_a_second_method(scored):
    found = scored(
        {"plain:nb": PLAIN, "separating:nb": PLAIN + 0.03 + WOBBLE, "merging:nb": PLAIN + WOBBLE}
    )
    assert "no clear difference" in verdict(*found)
    assert rank(*found)[0].difference.p_value == pytest.approx(2 * 0.04742, abs=1e-4)


def test_a_loss_keeps_its_sign(scored):
    found = scored({"plain:nb": PLAIN, "discarding:nb": PLAIN - 0.2 + WOBBLE})
    assert rank(*found)[1].difference.mean == pytest.approx(-0.2)
    assert "1 of 1 is clearly worse" in verdict(*found)


def test_a_winner_is_also_set_beside_the_best_simple_method(scored):
    found = scored(
        {
            "plain:nb": PLAIN,
            "class-weights:nb": PLAIN + 0.1 - WOBBLE,
            "separating:nb": PLAIN + 0.11 + WOBBLE,
        }
    )
    assert "no clear difference from the best simple method, Class weights" in verdict(*found)


def test_a_method_with_its_own_learner_faces_that_learners_plain_form(scored):
    found = scored({"plain:nb": PLAIN - 0.3, "plain:rbf-svm": PLAIN, "sce-svm": PLAIN + WOBBLE})
    assert {each.against for each in rank(*found)} == {None, Contender.of("plain", "rbf-svm")}
    assert "clearly beats" not in verdict(*found)
    assert "beats Plain · Naive Bayes by 0.300" in verdict(
        *found, against=Contender.of("plain", "nb")
    )


def test_a_method_that_failed_in_one_fold_has_no_score_and_comes_last(scored):
    found = scored({"smote:nb": [1, 1, None, 1, 1], "plain:nb": PLAIN})
    table = ranking_table(rank(*found))
    assert table["Finding"].tolist() == ["", "failed: boom"]
    assert table["Score"].tolist() == pytest.approx([0.6, np.nan], nan_ok=True)


def test_an_unfinished_run_gets_no_verdict(scored):
    found = scored({"plain:nb": PLAIN, "separating:nb": PLAIN + 0.1 + WOBBLE}, missing=1)
    assert verdict(*found).endswith("after 4 of 5 folds. An unfinished run has no verdict.")
    summary = found[0].summary("f1")
    assert summary["Finding"].tolist() == ["unfinished"] * 2
    assert summary["p"].isna().all()


def test_no_finding_rests_on_a_handful_of_rows(scored):
    found = scored({"plain:nb": PLAIN, "separating:nb": PLAIN + 0.1 + WOBBLE}, rare=9)
    assert verdict(*found).endswith("on only 9 test rows of “b”: too few for a verdict.")
    assert found[0].summary("f1")["Finding"].tolist() == ["too few rows"] * 2


def test_a_tie_names_all_who_share_it(scored):
    better = PLAIN + 0.1 + WOBBLE
    found = scored({"plain:nb": PLAIN, "class-weights:nb": better, "smote:nb": better + 1e-5})
    assert verdict(*found).startswith(
        "At 2:1, SMOTE · Naive Bayes and Class weights · Naive Bayes tie for the highest "
        "Minority F1 (0.700); SMOTE · Naive Bayes beats Plain · Naive Bayes by 0.100"
    )
