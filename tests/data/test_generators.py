from dataclasses import replace

import numpy as np
import pytest

from overlapcore.data.generators import (
    GENERATORS,
    generate,
    joint_density,
    joint_density_on_grid,
    reach,
)
from overlapcore.data.source import GeneratorSettings
from overlapcore.errors import InputError


@pytest.mark.parametrize("name", GENERATORS)
def test_the_density_is_that_of_the_rows(name):
    settings = GeneratorSettings(rows=20_000, ratio=3, noise=0.1)
    axis = np.arange(-7.975, 8, 0.05)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    mass = joint_density(name, settings, grid) * 0.05**2
    dataset = generate(name, settings)

    def in_box(points):
        return (points[:, 0] > -0.5) & (points[:, 1] > 0.5) & (points[:, 0] < 2)

    assert mass.sum() == pytest.approx(1, abs=0.01)
    for column, label in enumerate(dataset.classes):
        observed = np.mean(in_box(dataset.X.to_numpy()) & (dataset.labels == label))
        assert mass[in_box(grid), column].sum() == pytest.approx(observed, abs=0.008)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_overlap_control_raises_the_bayes_error(name):
    def bayes_error(overlap):
        settings = GeneratorSettings(overlap=overlap, rows=3000)
        dataset = generate(name, settings)
        best = joint_density(name, settings, dataset.X.to_numpy()).argmax(axis=1)
        return np.mean(np.array(dataset.classes)[best] != dataset.labels)

    assert bayes_error(0) < 0.02 < bayes_error(0.6) < bayes_error(1)


def test_size_and_ratio_give_the_class_counts_whatever_the_noise():
    settings = GeneratorSettings(rows=440, ratio=10, noise=0.3)
    assert generate("moons", settings).counts == {"A": 400, "B": 40}
    assert generate("three-classes", replace(settings, rows=420)).counts == {
        "A": 200,
        "B": 200,
        "C": 20,
    }


def test_noise_moves_exactly_its_share_of_each_class():
    dataset = generate("discs", GeneratorSettings(overlap=0, noise=0.1))
    on_the_wrong_side = (dataset.X["x1"] > 0) != (dataset.y == "B")
    assert on_the_wrong_side.groupby(dataset.y).sum().tolist() == [20, 20]


def test_raising_the_ratio_removes_minority_rows_without_moving_the_rest():
    def minority(ratio, seed=0):
        dataset = generate("gaussians", GeneratorSettings(ratio=ratio, seed=seed))
        return {tuple(row) for row in dataset.X[dataset.y == "B"].to_numpy()}

    assert minority(7) < minority(1)
    assert not minority(1) & minority(1, seed=1)


def test_a_setting_out_of_range_is_named():
    with pytest.raises(InputError, match="overlap must be from 0 to 1"):
        generate("rings", GeneratorSettings(overlap=2))


@pytest.mark.parametrize("name", GENERATORS)
def test_the_density_on_a_grid_is_that_of_its_points(name):
    settings = GeneratorSettings(0.3, 4, noise=0.1)
    xs, ys = np.linspace(-5, 5, 13), np.linspace(-4, 3, 9)
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    on_grid = joint_density_on_grid(name, settings, xs, ys).reshape(-1, len(points))
    np.testing.assert_allclose(on_grid.T, joint_density(name, settings, points), atol=1e-12)


@pytest.mark.parametrize("name", GENERATORS)
def test_no_setting_takes_a_row_beyond_its_reach(name):
    rng = np.random.default_rng(0)
    for overlap, ratio, noise in rng.uniform([0, 1, 0], [1, 50, 0.4], (10, 3)):
        data = generate(name, GeneratorSettings(overlap, ratio, 200, noise, 7))
        assert (data.X.abs().max().to_numpy() <= reach(name, 200, 7)).all()
