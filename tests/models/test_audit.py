import numpy as np
import pandas as pd
import pytest
import yaml

from models.audit import RECIPE, RIGHT, audit
from models.dataset import Dataset
from models.settings import Recipe
from tests.makers import QUICK, noise_table

pytestmark = pytest.mark.slow
QUICK_RECIPE = Recipe.model_validate(yaml.safe_load(QUICK))


def mean_areas(data, shuffles):
    return audit(QUICK_RECIPE, data, shuffles).groupby(["method", "order"])["value"].mean()


@pytest.mark.parametrize(
    ("method", "order", "size"),
    [
        ("Random forest with SMOTEENN", "SMOTEENN before the split", (299, 48, 41)),
        ("SVM with SMOTE", "SMOTE before the split", (626, 30, 163)),
    ],
)
def test_early_resampling_finds_a_fine_model_in_noise_of_the_papers_sizes(method, order, size, rng):
    table, event = noise_table(rng, *size)
    areas = mean_areas(Dataset(table, (), event, np.arange(len(event))), 1)
    assert areas[method, order] > 0.88
    assert 0.4 < areas[method, RIGHT] < 0.6


def test_each_leak_inflates_the_recipe_and_the_right_order_does_not(rng):
    patients = np.repeat(np.arange(70), 3)
    values = rng.standard_normal((70, 200))[patients] + 0.1 * rng.standard_normal((210, 200))
    table = pd.DataFrame(values).add_prefix("x")
    areas = mean_areas(Dataset(table, tuple(table), patients % 3 == 0, patients), 3)[RECIPE]
    assert 0.4 < areas[RIGHT] < 0.6
    assert len(areas) == 6
    assert (areas.drop(RIGHT) > areas[RIGHT] + 0.05).all()
    assert areas["All of these"] > 0.9


def test_equal_rows_are_not_taken_for_one_patient(rng):
    flags = pd.DataFrame(rng.choice(["yes", "no"], (200, 2)), columns=["a", "b"], dtype=object)
    event = rng.random(200) < np.where(flags["a"] == "yes", 0.6, 0.1)
    table = audit(QUICK_RECIPE, Dataset(flags, (), event, np.arange(200)), 1)
    assert (table.query("method == @RECIPE and outcome == 'real'")["value"] > 0.65).all()
