"""Noise scores by chance however its rows are related, and independent rows are left alone."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import ADASYN, SMOTE
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from overlapcore import InputError, compare, diagnose, load_dataset
from overlapcore.data.dataset import Dataset

WHO = np.repeat(np.arange(100), 5)


def frame(X, **columns):
    return pd.DataFrame(X).add_prefix("x").assign(**columns)


def patients(seed, who=WHO):
    """Each patient's rows are alike, and their label is a coin's toss."""
    rng, count = np.random.default_rng(seed), who.max() + 1
    X = rng.normal(size=(count, 6))[who] + rng.normal(0, 0.2, (len(who), 6))
    return frame(X, label=rng.permutation(np.arange(count) % 2)[who])


def ways_in(table):
    data = load_dataset(table, label="label")
    return [data], [data.X, data.y], [table.drop(columns="label"), table["label"]]


def score(*given, method="knn", **options):
    return compare([method], *given, **{"cv": 5} | options).summary()["Score"].item()


def shuffled(table):
    return table.sample(frac=1, random_state=0).reset_index(drop=True)


RELATED = {
    "an ID": lambda t: shuffled(t.assign(ref=[f"k{n}" for n in WHO])),
    "a number": lambda t: shuffled(t.assign(ref=WHO + 1)),
    "the start of a name": lambda t: shuffled(
        t.assign(ref=[f"rec_S{n // 5:02}_{n % 5}" for n in range(500)])
    ),
    "the end of a name": lambda t: shuffled(
        t.assign(ref=[f"img{n}-p{n // 5}.png" for n in range(500)])
    ),
    "a merged ID": lambda t: t.assign(ref=[None if n % 5 else f"k{n}" for n in range(500)]),
    "a date": lambda t: shuffled(t.assign(seen=pd.date_range("2024-01-01", periods=500))),
    "their order": lambda t: t,
    "their order in each class": lambda t: t.sort_values("label", kind="stable"),
    "their order, beside a clock": lambda t: t.assign(clock=np.arange(500) * 0.37),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shown_by", RELATED)
def test_related_noise_scores_by_chance(shown_by, seed):
    table = patients(seed)
    assert score(table.drop(columns="label"), table["label"], plain_folds=True) > 0.9
    for given in ways_in(RELATED[shown_by](table)):
        assert score(*given) < 0.65


@pytest.mark.parametrize("sizes", [[2] * 200, [25] * 40, [1, 3, 9, 20] * 15])
def test_runs_of_any_length_stay_whole(sizes):
    who = np.repeat(np.arange(len(sizes)), sizes)
    table = patients(0, who)
    groups = Dataset.from_arrays(table.to_numpy()[:, :-1], table["label"]).grouped.groups
    assert (pd.Series(groups).groupby(who).nunique() == 1).mean() > 0.95


def test_a_large_table_is_judged_on_a_sample():
    who = np.arange(40_000) // 8
    table = patients(0, who)
    assert "runs" in Dataset.from_arrays(table.iloc[:, :-1], table["label"]).grouped.related
    table = shuffled(table.assign(ref=who + 1))
    groups = Dataset.from_arrays(table.drop(columns="label"), table["label"]).grouped.groups
    assert (groups == table["ref"] - 1).all()


def independent(kind, seed):
    """Rows that are drawn one by one, in some number, width and balance."""
    rng = np.random.default_rng(seed)
    n, width = rng.choice([60, 200, 600, 2000]), rng.choice([2, 4, 10, 30])
    X, cluster = rng.normal(size=(n, width)), rng.integers(rng.integers(2, 7), size=n)
    factor = X + rng.choice([1, 3, 10]) * rng.normal(size=(n, 1))
    clustered = X + 4 * rng.normal(size=(6, width))[cluster]
    X = {
        "normal": X,
        "correlated": factor,
        "rounded": np.exp(X / 2).round(1),
        "discrete": rng.integers(rng.integers(2, 6), size=(n, width)),
        "counts": (50 + 3 * factor).round().clip(min=0),
        "drifting": X + np.linspace(0, 2, n)[:, None] * rng.normal(size=width),
        "clustered": clustered,
        "cluster by cluster": clustered[np.argsort(cluster)],
    }[kind]
    risk = (X[:, 0] - X[:, 0].mean()) / X[:, 0].std() + rng.choice([0.01, 1, 9]) * rng.normal(
        size=n
    )
    return frame(X, label=risk > np.quantile(risk, rng.choice([0.5, 0.8, 0.9])))


KINDS = ["normal", "correlated", "rounded", "discrete", "counts", "drifting", "clustered"]
KINDS.append("cluster by cluster")
ORDERS = [], ["label"], ["x0"], ["label", "x1"], ["x1", "x0"]


def is_flagged(table):
    found = Dataset.from_arrays(table.drop(columns="label"), table["label"]).grouped
    return bool(found.related or found.findings)


@pytest.mark.parametrize("kind", KINDS)
def test_independent_rows_are_left_alone_in_any_order(kind):
    for seed, order in product(range(4), ORDERS):
        assert not is_flagged(independent(kind, seed).sort_values(order, kind="stable"))


def test_a_full_factorial_design_is_left_alone():
    table = frame(list(product(range(5), repeat=4)))
    assert not is_flagged(table.assign(label=table.x0 * table.x1 > table.x2 * table.x3))


@pytest.mark.parametrize("n_wards", [4, 12, 30])
@pytest.mark.parametrize("in_order", [False, True])
def test_a_category_whose_rows_are_alike_stays_a_feature(n_wards, in_order):
    rng = np.random.default_rng(n_wards)
    ward = np.arange(600) * n_wards // 600
    X = 3 * rng.normal(size=(n_wards, 4))[ward] + rng.normal(size=(600, 4))
    risk = rng.uniform(0.1, 0.9, n_wards)[ward]
    table = frame(X, ward=[f"ward {n}" for n in ward], label=rng.random(600) < risk)
    data = load_dataset(table if in_order else shuffled(table)).checked
    assert "ward" in data.X
    assert data.groups is None


def test_dates_that_say_nothing_or_restate_a_feature_are_not_followed():
    rng = np.random.default_rng(0)
    days = rng.integers(20_000, size=(2, 500))
    born, seen = (pd.Timestamp("1950-01-01") + pd.to_timedelta(each, "D") for each in days)
    table = frame(rng.normal(size=500), age=70 - days[0] // 365, born=born, seen=seen)
    assert load_dataset(table.assign(label=rng.integers(2, size=500))).times is None


@pytest.mark.parametrize(
    ("name", "has_age"), [("since", True), ("DOB", False), ("birthDate", False)]
)
def test_a_date_of_birth_is_not_the_time(name, has_age):
    rng = np.random.default_rng(0)
    born = rng.integers(20_000, size=600)
    age = (rng.integers(26_000, 34_000, size=600) - born) // 365  # on the day of the visit
    table = frame(age[:, None] + rng.normal(0, 6, (600, 4)), label=rng.random(600) < age / 150)
    table[name] = pd.Timestamp("1930-01-01") + pd.to_timedelta(born, "D")
    for given in ways_in(table.assign(age=age) if has_age else table):
        assert Dataset.from_arrays(*[*given, None][:2]).checked.times is None


def test_a_date_is_followed_although_a_feature_drifts_down():
    drift = np.random.default_rng(0).normal(-np.arange(500), 60)
    table = RELATED["a date"](patients(0).assign(stock=drift))
    assert load_dataset(table, label="label").times is not None


@pytest.mark.parametrize("seed", range(3))
def test_a_repeated_price_groups_its_rows_and_stays_a_feature(seed):
    rng, product = np.random.default_rng(seed), np.arange(480) // 8
    price = rng.choice(np.arange(1000, 9000), 60, replace=False)[product]
    table = shuffled(patients(seed, product).assign(price=price, label=price > 5000))
    for given in ways_in(table):
        assert score(*given, method="small-tree", keep_giveaways=True) > 0.9
    # Its rows are still kept together, so a label that the price does not tell scores by chance.
    for given in ways_in(shuffled(patients(seed, product).assign(price=price))):
        assert score(*given) < 0.7
    assert any("stays a feature" in each for each in load_dataset(table, label="label").notices)


@pytest.mark.parametrize("seed", range(3))
def test_a_give_away_that_is_left_out_still_groups_its_rows(seed):
    rng, product = np.random.default_rng(seed), np.arange(480) // 8
    price = rng.choice(np.arange(1000, 9000), 60, replace=False)[product]
    table = shuffled(patients(seed, product).assign(price=price, label=price > 5000))
    for given in ways_in(table):
        with pytest.warns(UserWarning, match="'price' alone gives the label away"):
            assert score(*given) < 0.7


@pytest.mark.parametrize("name", ["patient_id", "Subject"])
def test_a_name_marks_an_id_for_every_way_in(name):
    rng, who = np.random.default_rng(0), np.arange(600) // 20
    table = patients(0, who).assign(**{name: rng.choice(900, 30, replace=False)[who]})
    table["label"] ^= rng.random(600) < 0.05
    for given in ways_in(shuffled(table)):
        assert score(*given) < 0.7


def test_a_bare_column_that_fixes_the_label_is_asked_about_unless_the_user_chose_the_folds():
    job = np.arange(600) % 30
    X = frame(np.random.default_rng(0).normal(size=(600, 3)), job=[f"job {n}" for n in job])
    for run in (score, diagnose):
        with pytest.raises(InputError, match=r"one value of 'job'.*groups=.*load_dataset"):
            run(X, job < 8)
    assert score(X, job < 8, method="logistic", groups=job) < 0.6
    for folds in ({"cv": StratifiedKFold(3)}, {"plain_folds": True}):
        assert score(X, job < 8, method="logistic", keep_giveaways=True, **folds) > 0.95


def test_the_protocol_says_what_was_found():
    for shown_by, words in {
        "an ID": "the rows of each 'ref'",
        "the start of a name": "the repeating part of 'ref'",
        "a date": "in the order of 'seen'",
        "their order": "runs of consecutive rows",
    }.items():
        data = load_dataset(RELATED[shown_by](patients(0)), label="label")
        assert words in compare("nb", data.X, data.y, cv=2).protocol


def test_the_users_groups_and_splitter_are_used_as_they_are():
    table = patients(0)
    X, y = table.drop(columns="label"), table["label"]
    assert score(X, y, groups=np.arange(500)) > 0.9
    folds, knn = KFold(5, shuffle=True, random_state=0), KNeighborsClassifier()
    results = compare([knn], X, y, cv=folds, preprocess=False)
    expected = cross_val_score(knn, X, y, cv=folds, scoring="f1_macro").mean()
    assert results.summary()["Score"].item() == pytest.approx(expected)
    assert any("on both sides" in note for note in results.notes)


def test_undersampling_runs_keeps_their_folds():
    results = compare("nb", load_dataset(patients(0)), cv=5, ratios=[10])
    assert results.scores["fold"].nunique() == 5


@pytest.mark.parametrize("sampler", [SMOTE, ADASYN])
@pytest.mark.parametrize(("width", "decimals"), [(2, 15), (3, 15), (8, 4), (30, 3)])
def test_made_rows_are_found_and_no_others(sampler, width, decimals):
    X, y = np.random.default_rng(width).normal(size=(440, width)), np.arange(440) < 40
    X, y = sampler(random_state=0).fit_resample(X, y)
    order = np.random.default_rng(0).permutation(len(y))
    made = Dataset.from_arrays(X[order].round(decimals), y[order]).grouped.made
    assert made[order >= 440].mean() > 0.98
    assert made[order < 440].sum() <= 1


def test_made_rows_earn_no_score():
    X, y = np.random.default_rng(0).normal(size=(440, 6)), np.arange(440) < 40
    X, y = SMOTE(random_state=0).fit_resample(X, y)
    assert score(X, y, plain_folds=True) > 0.8
    for given in ways_in(frame(X, label=y)):
        assert score(*given) < 0.6
    found = diagnose(X, y)
    assert (found.trouble, found.imbalance_ratio) == ("no signal", 10)
    assert "360 rows made by oversampling" in found.protocol
    assert found.verdict.startswith("Left out: 360 rows made by oversampling")


@pytest.mark.parametrize("seed", range(2))
def test_row_numbers_earn_no_score(seed):
    rng = np.random.default_rng(seed)
    number = rng.choice(1000, 400, replace=False)
    table = frame(rng.normal(size=(400, 2)), ref=number, label=(number > 300) & (number < 600))
    array, tree = table.to_numpy(dtype=float)[:, :-1], DecisionTreeClassifier(random_state=0)
    for given in (*ways_in(table), [array, table["label"]]):
        assert score(*given, method=tree) < 0.62
    assert score(array, table["label"], method=tree, cv=StratifiedKFold(5)) < 0.62
    assert (array[:, 2] == number).all()
    assert score(load_dataset(table, numeric="ref"), method=tree) > 0.95
    measured = table.assign(ref=rng.integers(1000, size=400))
    assert "ref" in load_dataset(measured.assign(label=measured["ref"] > 500)).X


@pytest.mark.parametrize("first", [18, 1930])
def test_a_small_table_keeps_its_unique_ages_or_years(first):
    rng = np.random.default_rng(first)
    age = first + rng.choice(75, 60, replace=False)
    for given in ways_in(frame(rng.normal(size=(60, 2)), age=age, label=age > first + 40)):
        assert score(*given, method="small-tree", keep_giveaways=True) > 0.9


def test_a_small_table_loses_numbers_that_rise_down_it_and_says_how_to_keep_them():
    rng = np.random.default_rng(0)
    number = np.sort(rng.choice(75, 60, replace=False))
    table = frame(rng.normal(size=(60, 2)), ref=number, label=number > 40)
    data, X, y = load_dataset(table), table.drop(columns="label"), table["label"]
    assert data.ignored == {"ref": "row number"}
    for said in (data.notices, compare("nb", X, y, cv=2).notes, diagnose(X, y).notes):
        assert sum("'ref'" in each and "numeric=" in each for each in said) == 1


def test_a_named_set_keeps_its_folds_and_gives_the_other_figure():
    data = load_dataset("sonar")
    for given in ([data], [data.X, data.y]):
        results = compare("knn", *given, cv=5)
        assert results.protocol.startswith("Stratified folds. ")
        assert any("0.81 on them, and 0.5" in note for note in results.notes)
    assert score(data.X.to_numpy(), data.labels) < 0.7


def with_two_ids(seed, blanks, gap=None):
    """150 patients have two visits of two rows. The first five are a class of their own."""
    random = np.random.default_rng(seed)
    visit = random.permutation(600) // 2
    who = visit // 2
    blank = {
        "a small class": who < 5,
        "many patients": who < 70,
        "some visits": (who % 2 == 1) & (random.random(300) < 0.6)[visit],
        "some rows": random.random(600) < 0.3,
    }[blanks]
    noise = random.normal(size=(150, 3))[who] + random.normal(0, 0.05, (600, 3))
    X = frame(noise, patient=np.where(blank, gap, [f"p{number}" for number in who]))
    X["visit"], y = [f"v{number}" for number in visit], np.where(who < 5, 2, who % 2)
    linked = (visit[:, None] == visit) | ((who[:, None] == who) & ~blank[:, None] & ~blank)
    return X, y, connected_components(linked)[1].tolist()


@pytest.mark.parametrize("gap", [None, "?", "-"])
@pytest.mark.parametrize("blanks", ["a small class", "many patients", "some visits", "some rows"])
@pytest.mark.parametrize("seed", range(3))
def test_rows_that_share_either_of_two_ids_stay_together(seed, blanks, gap):
    X, y, expected = with_two_ids(seed, blanks, gap)
    read = [load_dataset(X.assign(label=y), "label", group=named) for named in (None, "patient")]
    for data in (Dataset.from_arrays(X, y), *read):
        assert pd.factorize(data.grouped.groups)[0].tolist() == expected
        assert "'patient' (where blank, the rows of each 'visit')" in data.grouped.describe_folds()


@pytest.mark.parametrize("role", ["ignore", "category"])
def test_the_second_id_becomes_the_group_if_the_first_gets_another_role(role):
    X, y, _ = with_two_ids(0, "a small class")
    data = load_dataset(X.assign(label=y), "label", **{role: ["patient"]})
    assert pd.factorize(data.groups)[0].tolist() == pd.factorize(X["visit"])[0].tolist()


def test_a_group_is_found_among_sparse_columns():
    random = np.random.default_rng(0)
    noise = random.normal(size=(100, 3))[WHO] + random.normal(0, 0.05, (500, 3))
    X = frame(noise, patient_id=WHO).astype(pd.SparseDtype(float))
    data = Dataset.from_arrays(X, WHO % 2).grouped
    assert data.groups.tolist() == WHO.tolist()
    assert data.X["patient_id"].nunique() == 1
    assert data.X.dtypes.equals(X.dtypes)
