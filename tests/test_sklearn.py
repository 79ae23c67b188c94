"""The scikit-learn selector."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from streamgain.sklearn import SelectByGain


@pytest.mark.filterwarnings("ignore:the target is continuous")
@parametrize_with_checks([SelectByGain(k=2)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def table(size=600):
    rng = np.random.default_rng(0)
    day, dose = rng.integers(300, size=size), rng.random(size)
    y = (day > 150) * 2 + ((dose > 0.3) & (dose < 0.7))
    frame = {
        "id": [f"row {i}" for i in range(size)],
        "day": np.datetime64("2026-01-01") + day.astype("m8[D]"),
        "noise": rng.normal(size=size),
        "town": np.where(y == 0, None, rng.choice(["a", "b"], size)).tolist(),
        "dose": dose,
    }
    return frame, y


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_frame_is_taken_as_it_is(make):
    columns, y = table()
    frame = make(columns)
    select = SelectByGain(k=3).fit(frame, y)
    kept = ["day", "town", "dose"]
    assert list(select.get_feature_names_out()) == kept
    assert select.transform(frame).equals(frame[kept])
    assert select.scores_[[1, 4]] == pytest.approx([1, 0.97], abs=0.05)
    assert max(select.scores_[[0, 2]]) < 0.001


def test_partial_fit_equals_fit():
    columns, y = table()
    frame, select = pd.DataFrame(columns), SelectByGain()
    for start in range(0, 600, 150):
        select.partial_fit(frame[start : start + 150], y[start : start + 150])
    assert select.scores_ == pytest.approx(SelectByGain().fit(frame, y).scores_)


def test_a_sparse_matrix_stays_sparse():
    matrix = sparse.random_array((500, 40), density=0.1, rng=0).tocsr()
    y = matrix[:, [7]].toarray().ravel() > 0
    assert (SelectByGain(k=1).fit_transform(matrix, y) != matrix[:, [7]]).nnz == 0


@pytest.mark.parametrize("scale", [10.0, 1000])
def test_a_continuous_target_is_binned_and_it_says_so(scale):
    frame = pd.DataFrame(table()[0])
    y = (frame.dose * scale).astype(type(scale))
    with pytest.warns(UserWarning, match="bins of equal size"):
        select = SelectByGain(k=1).fit(frame, y)
    assert list(select.get_feature_names_out()) == ["dose"]
    assert np.bincount(select.bin_edges_.searchsorted(y)) == pytest.approx([60] * 10, abs=3)
    assert select.partial_fit(frame, y * 2).ranker_.label_counts.keys() == set(range(10))


@pytest.mark.parametrize("kind", [float, int])
def test_small_batches_find_that_the_target_is_continuous(kind):
    X = np.random.default_rng(1).normal(size=(2400, 6))
    y, select = (1000 * (X[:, 1] + X[:, 4])).astype(kind), SelectByGain(k=2)
    batches = np.arange(2400).reshape(-1, 40)
    with pytest.warns(UserWarning, match="continuous") as warned:
        [select.partial_fit(X[rows], y[rows]) for rows in batches]
    assert (len(warned), len(select.bin_edges_), select.ranker_.n) == (1, 9, 2400)
    assert list(select.get_support(indices=True)) == [1, 4]


def test_a_target_that_is_mostly_one_value_still_gets_bins():
    y = np.append(np.zeros(1900), np.arange(100) + 0.5)
    for sign in (1, -1):
        with pytest.warns(UserWarning, match="bins"):
            assert len(SelectByGain().fit(y[:, None], sign * y).bin_edges_) == 1


def test_classes_are_kept_when_they_are_large_or_named():
    x, y = np.arange(2000)[:, None], pd.Series(np.arange(2000) % 100, name="code")
    for select, target in [
        (SelectByGain(), y),
        (SelectByGain(nominal=["code"]), y + 0.5),
        (SelectByGain(), (y + 0.5).astype("category")),
    ]:
        assert len(select.fit(x, target).ranker_.label_counts) == 100


def test_a_refusal_leaves_no_half_made_fit():
    X, y = np.eye(4), [0, 1, 0, 1]
    select = SelectByGain().fit(pd.DataFrame(X, columns=[1, 2, 3, 4]), y)
    with pytest.raises(ValueError, match="sparse"):
        select.partial_fit(sparse.csr_array(X), y)
    assert select.ranker_.n == 4
    with pytest.raises(ValueError, match="length"):
        select.fit(X[:, :2], y[:3])
    with pytest.raises(NotFittedError):
        select.transform(X[:, :2])


def test_a_misspelt_nominal_name_is_refused():
    columns, y = table()
    with pytest.raises(ValueError, match="'does'"):
        SelectByGain(nominal=["does"]).fit(pd.DataFrame(columns), y)


def test_in_a_pipeline_and_a_grid_search():
    frame, y = load_wine(return_X_y=True, as_frame=True)
    scale = make_column_transformer((StandardScaler(), lambda kept: list(kept.columns)))
    pipeline = make_pipeline(SelectByGain(), scale, LogisticRegression())
    search = GridSearchCV(pipeline, {"selectbygain__k": [1, 6]}).fit(frame.assign(town="a"), y)
    assert search.best_params_ == {"selectbygain__k": 6}
    assert search.best_score_ > 0.9  # the commonest class has 0.4
