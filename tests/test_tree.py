"""`EvidenceTreeClassifier`, by itself and inside river."""

import copy
import math
import pickle
import random
import shutil
import tracemalloc
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from river import checks, datasets, ensemble, preprocessing, tree
from river.datasets import synth

import streamgain as sg
from streamgain._tree.node import nodes_under
from streamgain.river import EvidenceTreeClassifier, SelectByGain

compiled_only = pytest.mark.skipif(not sg.COMPILED, reason="too slow uncompiled")


def hits(model, rows):
    right = []
    for x, y in rows:
        right.append(model.predict_one(x) == y)
        model.learn_one(x, y)
    return np.array(right)


def trained(rows, **settings):
    model = EvidenceTreeClassifier(**settings)
    hits(model, rows)
    return model


def mixed_rows(count, seed=0):
    """A band of days decides in the north, a band of doses elsewhere; no dose is a third class."""
    rng = random.Random(seed)
    for _ in range(count):
        region, day, dose = rng.choice(["north", "south"]), rng.randrange(100), rng.random()
        x = {"region": region, "day": date(2026, 1, 1) + timedelta(day), "dose": dose}
        inside = 30 < day < 80 if region == "north" else 0.2 < dose < 0.5
        yield (x | {"dose": None}, "none") if rng.random() < 0.2 else (x, "in" if inside else "out")


@compiled_only
def test_passes_rivers_checks():
    checks.check_estimator(EvidenceTreeClassifier())
    checks.check_estimator(EvidenceTreeClassifier(grace_period=5, max_depth=2))


def test_learns_bands_of_dates_and_numbers_that_no_linear_model_can():
    rows = list(mixed_rows(4000))
    assert hits(EvidenceTreeClassifier(), rows)[-500:].mean() > 0.95
    assert hits(EvidenceTreeClassifier(max_depth=0), rows)[-500:].mean() < 0.8


def test_beats_rivers_tree_on_a_real_set():
    rows = list(datasets.ImageSegments().take(1200))
    ours, theirs = hits(EvidenceTreeClassifier(), rows), hits(tree.HoeffdingTreeClassifier(), rows)
    assert ours.mean() > theirs.mean() + 0.05


def test_chances_match_the_noise():
    rng = random.Random(1)
    rows = [({"k": k}, rng.random() < {"a": 0.1, "b": 0.7}[k]) for k in rng.choices("ab", k=4000)]
    model = trained(rows)
    chances = [model.predict_proba_one({"k": k})[True] for k in "ab"]
    assert chances == pytest.approx([0.1, 0.7], abs=0.08)


def test_predictions_do_not_hang_on_the_last_labels():
    """With delayed labels, or after training, the last label learned says nothing."""
    rng = random.Random(0)
    rows = [({"v": rng.gauss(run % 2, 0.5)}, run % 2) for run in range(200) for _ in range(10)]
    model = trained(rows)
    assert sum(model.predict_one(x) == y for x, y in rows) > 0.75 * len(rows)


@compiled_only
def test_noise_rarely_splits():
    def splits(rng):
        rows = [
            ({"a": rng.random(), "b": rng.choice("uvw")}, rng.random() < 0.4) for _ in range(5000)
        ]
        return trained(rows).n_nodes > 1

    assert sum(splits(random.Random(seed)) for seed in range(40)) <= 2


def test_a_late_feature_is_used():
    rng = random.Random(0)
    labels = [rng.random() < 0.5 for _ in range(1500)]
    rows = [
        ({"old": rng.random()} | ({"new": y + 5} if i > 1000 else {}), y)
        for i, y in enumerate(labels)
    ]
    assert hits(EvidenceTreeClassifier(), rows)[-200:].all()


def test_a_word_counts_by_being_there():
    rng = random.Random(0)
    rows = [
        (dict.fromkeys(words, 1), "spam" in words)
        for words in (rng.sample(["spam", *"abcde"], 3) for _ in range(500))
    ]
    assert hits(EvidenceTreeClassifier(max_depth=0), rows)[-200:].all()


def test_wild_numbers_do_no_lasting_harm():
    rng = random.Random(0)
    rows = [({"v": v}, v > 0.5) for v in (rng.random() for _ in range(1000))]
    rows[3:3] = [({"v": 999_999}, True)]
    rows[50:50] = [({"v": v}, True) for v in (math.inf, -math.inf, 1e300, 1e90, math.nan)]
    assert hits(EvidenceTreeClassifier(max_depth=0), rows)[-300:].mean() > 0.93


def test_weights_shift_the_chances_and_only_their_ratio_matters():
    chances = []
    for unit in (1, 2**-200):
        model, rng = EvidenceTreeClassifier(), random.Random(0)
        for y in rng.choices("ab", k=2000):
            model.learn_one({"v": 1}, y, w=unit * (9 if y == "a" else 1))
        model.learn_one({"v": 1}, "weightless", w=0), model.learn_one({"v": 1}, None)
        chances.append(model.predict_proba_one({"v": 1}))
    assert chances[0] == chances[1] == pytest.approx({"a": 0.9, "b": 0.1}, abs=0.04)


def test_a_features_kind_holds_in_every_leaf():
    rows = [({"side": i % 2, "code": 7 if i % 50 else "x"}, i % 2) for i in range(300)]
    model = trained(rows, grace_period=10)
    model.learn_one({"side": 1, "code": "x"}, 1)
    assert model.n_leaves == 2


@pytest.mark.parametrize(
    ("x", "y", "w", "message"),
    [
        ({"new": 1, "dose": "high"}, "new", 1, "'dose' is numeric"),
        ({"new": 1, "day": 3}, "new", 1, "must be a date"),
        ({"new": 1, "region": []}, "new", 1, "'region' must be hashable"),
        ({"new": 1, "newer": []}, "new", 1, "'newer' must be hashable"),
        ({"new": 1}, [], 1, "label must be hashable"),
        ({"new": 1}, "new", -1, "w must be"),
        ([1], "new", 1, "x must be a dict"),
    ],
)
def test_a_bad_row_changes_nothing(x, y, w, message):
    model = trained(mixed_rows(300))
    before = pickle.dumps(model)
    with pytest.raises((TypeError, ValueError), match=message):
        model.learn_one(x, y, w)
    with pytest.raises((TypeError, ValueError), match=message):
        model.learn_many([{"dose": 0.5}, x], ["in", y], [1, w])
    assert pickle.dumps(model) == before


def test_a_batch_that_contradicts_itself_changes_nothing():
    model = EvidenceTreeClassifier()
    with pytest.raises(TypeError, match="'v' is numeric"):
        model.learn_many([{"v": 1}, {"v": "n/a"}], "ab")
    with pytest.raises(ValueError, match="real numbers are not labels"):
        model.learn_many([{}] * 100, np.linspace(0.1, 0.9, 100))
    assert model.classes == []


@pytest.mark.parametrize(
    "settings",
    [
        {"delta": 1},
        {"grace_period": 0},
        {"nominal_attributes": "a"},
        {"max_depth": -1},
        {"max_size": 0},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises((TypeError, ValueError), match=next(iter(settings))):
        EvidenceTreeClassifier(**settings)


def test_max_depth_holds_and_can_be_raised():
    model = trained(mixed_rows(1500), max_depth=1)
    assert model.height == 2
    deeper = model.clone({"max_depth": 2}, include_attributes=True)
    hits(deeper, mixed_rows(1500, seed=1))
    assert (model.height, deeper.height) == (2, 3)
    deeper.mutate({"max_depth": 0})
    assert deeper.n_nodes == 1


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_give_what_the_loop_gives(library):
    rows = list(mixed_rows(700))
    X, y = library.DataFrame([x for x, _ in rows]), library.Series([y for _, y in rows])
    model, loop = EvidenceTreeClassifier(), trained(rows)
    model.learn_many(X, y)
    chances = model.predict_proba_many(X)
    assert type(chances) is type(X)
    assert list(chances["in"]) == [loop.predict_proba_one(x)["in"] for x, _ in rows]
    assert list(model.predict_many(X)) == [loop.predict_one(x) for x, _ in rows]


def test_a_categorical_column_is_nominal():
    model = EvidenceTreeClassifier()
    model.learn_many(pd.DataFrame({"k": pd.Categorical([1, 2, 3] * 100)}), [0, 1, 0] * 100)
    assert model.debug_one({"k": 2}).startswith("k = 2\nClass 1:")


def test_in_a_mini_batch_pipeline():
    rows = list(datasets.Phishing())
    X, y = pd.DataFrame([x for x, _ in rows]), pd.Series([y for _, y in rows])
    model = SelectByGain(k=4) | preprocessing.StandardScaler() | EvidenceTreeClassifier()
    for start in range(0, 1000, 100):
        model.learn_many(X[start : start + 100], y[start : start + 100])
    assert (model.predict_many(X[1000:]) == y[1000:]).mean() > 0.85


@compiled_only
@pytest.mark.parametrize("new", [ensemble.BaggingClassifier, ensemble.SRPClassifier])
def test_as_the_base_of_rivers_ensembles(new):
    assert (
        hits(new(EvidenceTreeClassifier(), n_models=3, seed=1), datasets.Phishing()).mean() > 0.85
    )


def test_regrows_after_a_change_quicker_than_rivers_adaptive_tree():
    rows = [*synth.Sine(2, seed=1).take(3000), *synth.Sine(3, seed=2).take(1000)]
    model = EvidenceTreeClassifier()
    ours, theirs = hits(model, rows), hits(tree.HoeffdingAdaptiveTreeClassifier(seed=1), rows)
    assert ours[3000:3300].mean() > max(0.7, theirs[3000:3300].mean())
    assert "samples: 4000" not in model.draw().source


@compiled_only
def test_a_change_in_one_branch_leaves_the_others():
    def rows(count, flipped, rng):
        for _ in range(count):
            site, v = rng.choice("abcdefgh"), rng.random()
            inside = (0.3 < v < 0.6) != (flipped and site == "a")
            yield {"site": site, "v": v}, f"{site}{inside}"

    model = trained(rows(20_000, False, random.Random(0)))
    before = model.debug_one({"site": "b", "v": 0.4}).splitlines()[:3]
    assert hits(model, rows(4000, True, random.Random(1)))[-1000:].mean() > 0.98
    assert model.debug_one({"site": "b", "v": 0.4}).splitlines()[:3] == before


@compiled_only
def test_a_burst_of_wrong_labels_does_not_cost_the_tree():
    model, rng = trained(mixed_rows(6000)), random.Random(0)
    hits(model, [(x, y if rng.random() < 0.8 else "out") for x, y in mixed_rows(300, seed=1)])
    assert hits(model, mixed_rows(300, seed=2)).mean() > 0.95


@compiled_only
@pytest.mark.parametrize("new_classes", [False, True])
def test_learns_on_within_max_size(new_classes):
    rows = [row for seed in (1, 2) for row in synth.RandomRBF(seed, seed, 4, 5).take(15_000)]
    rows = [(x, (y, i // 1000) if new_classes else y) for i, (x, y) in enumerate(rows)]
    free, model = trained(rows[:15_000]), EvidenceTreeClassifier(max_size=0.3)
    tracemalloc.start()
    right = hits(model, rows)[-500:].mean()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 0.3 * 2**20
    assert right > max(Counter(y for _, y in rows[-500:]).values()) / 500 + 0.05
    assert new_classes or 1 < model.n_nodes < free.n_nodes


def test_a_copy_goes_on_as_the_original_does():
    rows = [*mixed_rows(1500), *[(x, y[::-1]) for x, y in mixed_rows(400, seed=1)]]
    model = trained(rows[:1520], grace_period=30)
    twins = [model, pickle.loads(pickle.dumps(model)), copy.copy(model)]
    for twin in twins:
        hits(twin, rows[1520:])
    chances = [[twin.predict_proba_one(x) for x, _ in rows[:20]] for twin in twins]
    assert chances[0] == chances[1] == chances[2]


def test_a_saved_tree_opens():
    model = pickle.loads((Path(__file__).parent / "fixtures/format-2/tree.pickle").read_bytes())
    assert hits(model, mixed_rows(300, seed=5)).mean() > 0.9


@compiled_only
def test_a_timestamp_makes_no_endless_chain_and_a_deep_tree_can_be_saved():
    rng = random.Random(0)
    rows = [({"t": t}, (t // 25 % 2, rng.random() < 0.5)) for t in range(100_000)]
    model, heights = EvidenceTreeClassifier(0.5, 10), []
    for start in range(0, len(rows), 2000):
        hits(model, rows[start : start + 2000])
        heights.append(model.height)
        assert copy.deepcopy(model).height == model.height
    assert 200 < max(heights) < 600


def test_new_words_take_the_place_of_old_ones():
    def rows(count, prefix, rng):
        for _ in range(count):
            y = rng.random() < 0.5
            yield {f"{prefix}{y}": 1, "id": f"{rng.random()}", f"rare {rng.random()}": 1}, y

    model = trained(rows(600, "old", random.Random(0)), max_size=0.2)
    assert hits(model, rows(100, "old", random.Random(1))).all()
    assert hits(model, rows(600, "new", random.Random(2)))[-200:].all()


@compiled_only
def test_classes_that_come_after_the_features_stay_within_max_size():
    tracemalloc.start()
    model = trained([({"k": f"{i}"}, 0) for i in range(1000)], max_size=1)
    hits(model, [({"k": f"{i % 500}"}, i % 500) for i in range(1000)])
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 2**20


@compiled_only
def test_class_weights_do_not_cost_the_tree():
    model, rng = EvidenceTreeClassifier(), random.Random(0)
    for _ in range(60_000):
        x = {"u": rng.random(), "v": rng.random()}
        y = rng.random() < (0.1 if 0.4 < x["u"] < 0.5 else 0.001)
        model.learn_one(x, y, w=80 if y else 1)
    assert [model.predict_one({"u": u, "v": 0.5}) for u in (0.1, 0.45, 0.9)] == [False, True, False]


def test_a_row_of_no_weight_decides_nothing_in_a_batch():
    model = EvidenceTreeClassifier()
    with pytest.raises(TypeError, match="'a' is numeric"):
        model.learn_many([{"a": "s"}, {"a": 1.5}, {"a": "t"}], [0, 1, 0], [0, 1, 1])
    assert model.classes == []


class Stump(EvidenceTreeClassifier):
    def __init__(self, note="none"):
        super().__init__(max_depth=1)
        self.note = note


def test_a_subclass_is_copied_whole():
    twin = pickle.loads(pickle.dumps(Stump("kept")))
    assert (type(twin), twin.note, twin.max_depth) == (Stump, "kept", 1)


def test_a_refused_mutation_changes_nothing():
    model = EvidenceTreeClassifier()
    with pytest.raises(ValueError, match="nominal_attributes"):
        model.mutate({"delta": 0.5, "nominal_attributes": ["a"]})
    assert model.clone(model._get_params(), include_attributes=True).delta == 0.05


def test_debug_one_follows_the_path():
    assert EvidenceTreeClassifier().debug_one({}) is None
    model = trained([({"dose": i % 10}, i % 10 > 6) for i in range(300)])
    assert model.debug_one({"dose": 9}).startswith("dose > 6.5\nClass True:\n\tP(True) = 0.9")
    assert model.debug_one({}).startswith("dose is missing, a branch with no leaf yet\n")


def test_names_stay_text_in_the_picture():
    name, values = "<b>\\N</b>", ['"; x -> y', "\\"]
    picture = trained([({name: values[i % 2]}, f"<{i % 2}>") for i in range(300)]).draw()
    assert picture.source.count("fillcolor") == 3
    if shutil.which("dot"):
        drawn = picture.pipe("svg", encoding="utf-8")
        assert "&lt;b&gt;\\N&lt;/b&gt;" in drawn
        assert drawn.count('class="node"') == 3


@compiled_only
def test_a_rival_is_judged_on_the_weighted_rows_and_dropped_if_it_loses():
    """More rows in a band that is flagged for its heavy class mean more errors, but no change."""
    model, rng = EvidenceTreeClassifier(), random.Random(0)

    def feed(count, share_in_band):
        for _ in range(count):
            band = rng.random() < share_in_band
            y = rng.random() < (0.1 if band else 0.001)
            model.learn_one({"band": band}, y, w=80 if y else 1)

    feed(20_000, 0.1)
    root = model._root
    feed(500, 0.3)
    assert root.rival is not None
    feed(4000, 0.3)
    assert (model._root, root.rival) == (root, None)


def test_a_leaf_starts_from_the_rows_that_the_split_saw():
    source = trained([({"k": "ab"[i % 2]}, i % 2) for i in range(120)]).draw().source
    assert source.count("samples: 60") == 2


@compiled_only
def test_a_branch_that_is_out_of_season_is_kept():
    def season(name, count):
        return [({"season": name, "v": i % 10}, (name, i % 10 > 4)) for i in range(count)]

    winter, summer = season("winter", 1000), season("summer", 1000)
    model = trained([row for pair in zip(winter, summer, strict=True) for row in pair])
    before = model.debug_one(winter[0][0]).splitlines()[:2]
    hits(model, season("summer", 25_000))
    assert model.debug_one(winter[0][0]).splitlines()[:2] == before


@compiled_only
def test_a_lower_max_size_cuts_nodes_and_leaves_the_rankers_to_the_worst_leaves():
    model = trained(synth.RandomRBF(1, 1, 4, 5).take(20_000))
    nodes = model.n_nodes
    model.mutate({"max_size": 2})
    leaves = [node for node in nodes_under(model._root, False) if not node.split]
    ready = sorted((leaf for leaf in leaves if leaf.patience <= 0), key=lambda leaf: leaf.loss)
    ranking = [leaf.ranker is not None for leaf in ready]
    assert model.n_nodes == nodes
    assert all(ranking[-5:])
    assert not all(ranking)
    model.mutate({"max_size": 0.2})
    assert 1 < model.n_nodes < nodes / 2
