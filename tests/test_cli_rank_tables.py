"""`streamgain rank` on the tables that people have: prices, dates, nests and folders."""

import decimal
import json
import math
from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from command import rank, ranked

ROW = np.arange(200)
COIN = np.random.default_rng(0).integers(2, size=200)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def by_name(report):
    return {feature["feature"]: feature for feature in report["features"]}


@pytest.mark.parametrize("price", [ROW * 10 + 0.5, ROW * 1000])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_price_is_binned_and_the_output_says_so(tmp_path, price, suffix):
    frame = pd.DataFrame({"coin": COIN, "area": ROW, "play": price})
    path = tmp_path / f"a.{suffix}"
    getattr(frame, f"to_{suffix}")(path, index=False)
    report = ranked(path, None)
    assert [f["feature"] for f in report["features"]] == ["area", "coin"]
    assert report["features"][0]["gain"] == pytest.approx(math.log2(10))
    assert (report["bin_edges"], set(report["labels"].values())) == (list(price[19:199:20]), {20})
    assert "cut into 10 bins of equal size" in rank(path, None).stdout


def test_many_classes_stay_classes_if_they_are_large_or_named(tmp_path):
    large, named = csv(x=0, play=np.arange(2000) % 100), csv(x=0, play=ROW + 0.5)
    assert len(ranked(tmp_path / "a.csv", large)["labels"]) == 100
    assert (
        len(ranked(tmp_path / "a.csv", large.replace("\n", "A\n"), target="playA")["labels"]) == 100
    )
    assert len(ranked(tmp_path / "a.csv", named, "--nominal", "play")["labels"]) == 200


def test_a_band_and_its_bar(tmp_path):
    dose = np.random.default_rng(1).permutation(1000) % 100
    content = csv(id=[f"u{i}" for i in range(1000)], dose=dose, play=(dose >= 40) & (dose < 60))
    best = ranked(tmp_path / "a.csv", content)["features"][0]
    assert (best["gain"], best["thresholds"]) == (pytest.approx(0.7219, abs=1e-4), [39.5, 59.5])
    single = ranked(tmp_path / "a.csv", content, "--max-cuts", "1")["features"][0]
    assert single["gain"] == pytest.approx(0.171, abs=1e-3)
    bars = [line.count("█") for line in rank(tmp_path / "a.csv", content).stdout.splitlines()[5:7]]
    assert bars == [10, 0]


DAYS = [datetime(2026, 1, 1) + timedelta(days=i) for i in range(200)]


@pytest.mark.parametrize(
    ("form", "threshold"),
    [
        *[
            (form, "2026-04-10")
            for form in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%b %d, %Y", "%Y/%m/%d")
        ],
        ("%Y-%m-%d %H:%M:%S.%f", "2026-04-10T12:00:00"),
        ("%Y-%m-%d %I:%M:%S %p", "2026-04-10T12:00:00"),
        ("%d/%m/%Y %H:%M", "2026-04-10T12:00:00"),
        ("%Y-%m-%dT%H:%M:%S+02:00", "2026-04-10T10:00:00+00:00"),
    ],
)
def test_dates_get_a_threshold(tmp_path, form, threshold):
    days = ["NA", *(day.strftime(form) for day in DAYS[1:])]
    best = ranked(tmp_path / "a.csv", csv(hint=COIN, day=days, play=ROW < 100))["features"][0]
    assert (best["feature"], best["gain"], best["threshold"]) == (
        "day",
        pytest.approx(1),
        threshold,
    )


def test_a_target_of_dates_is_binned(tmp_path):
    report = ranked(tmp_path / "a.csv", csv(x=ROW, play=DAYS))
    assert (report["bin_edges"][0], report["labels"]["<= 2026-01-20"]) == ("2026-01-20", 20)


def test_a_target_that_cannot_be_explained_gets_a_note(tmp_path):
    assert "only one value" in rank(tmp_path / "a.csv", csv(x=ROW, play=1)).stderr
    assert "group its values" in rank(tmp_path / "a.csv", csv(x=1, play=ROW[:40] + 0.5)).stderr


def test_the_option_settles_a_date(tmp_path):
    content = csv(day=["01/02/2026", "01/04/2026"], at=["9:00", "10:30"], play=[0, 1])
    features = by_name(ranked(tmp_path / "a.csv", content, "--date-format", "%d/%m/%Y"))
    assert (features["day"]["threshold"], features["at"]["threshold"]) == ("2026-03-02", "09:45:00")


def test_parquets_own_types(tmp_path):
    frame = pd.DataFrame(
        {
            "at": pd.Series(DAYS).dt.tz_localize("UTC"),
            "day": [day.date() for day in DAYS],
            "text": [day.isoformat()[:10] for day in DAYS],
            "clock": [time(i // 60, i % 60) for i in range(200)],
            "code": pd.Categorical(ROW % 3),
            "digits": [[decimal.Decimal(1)]] * 200,
            "nest": [{"a": {"b": float(i)}} for i in range(200)],
            "play": np.where(ROW < 10, np.nan, ROW < 100),
        }
    )
    table = pa.Table.from_pandas(frame)
    nans = table.set_column(7, "play", pa.array(frame.play.to_numpy(), from_pandas=False))
    pq.write_table(nans, tmp_path / "a.parquet")
    report = ranked(tmp_path / "a.parquet", None)
    assert (report["skipped"], len(report["labels"])) == (10, 2)
    assert {name: feature["threshold"] for name, feature in by_name(report).items()} == {
        "at": "2026-04-10T12:00:00+00:00",
        "day": "2026-04-10",
        "text": "2026-04-10",
        "clock": "01:39:30",
        "nest.a.b": 99.5,
        "code": None,
        "digits": None,
    }


def test_a_folder_of_parquet_has_its_partitions_as_columns(tmp_path):
    folder = tmp_path / "run=1" / "table"
    frame = pd.DataFrame({"site": np.where(COIN, "eu", "us"), "x": ROW % 7, "play": COIN})
    frame.to_parquet(folder, partition_cols=["site"])
    (folder / "_SUCCESS").touch()
    report = ranked(folder, None)
    assert (report["rows"], list(by_name(report))) == (200, ["site", "x"])
    (folder / "site=eu" / "cut.parquet").write_bytes(b"PAR1")
    assert rank(folder, None).returncode == 2


def test_nested_json_has_dotted_columns(tmp_path):
    rows = [
        {"req": {"verb": "GP"[i % 2], "o'k": {"n": i % 3}}, "res": {"ok": i % 2}} for i in range(40)
    ]
    rows += [{"req": None, "res": {"ok": math.nan}}]
    report = ranked(tmp_path / "a.log", "\n".join(map(json.dumps, rows)), target="res.ok")
    assert list(by_name(report)) == ["req.verb", "req.o'k.n"]
    assert (report["features"][0]["gain"], report["skipped"]) == (1, 1)


@pytest.mark.parametrize("missing", ["NA", "None", "nan"])
def test_missing_numbers_in_the_target_are_no_class(tmp_path, missing):
    content = csv(seen=[*"aab"] * 40, play=["0", "1", missing] * 40)
    report = ranked(tmp_path / "a.csv", content)
    assert (report["skipped"], report["features"][0]["gain"]) == (40, 0)


def test_na_among_words_is_missing_unless_the_target_is_nominal(tmp_path):
    content = csv(x=1, play=["EU", "NA", "None"])
    assert "took 'NA' for a missing label" in rank(tmp_path / "a.csv", content).stderr
    assert list(ranked(tmp_path / "a.csv", content)["labels"]) == ["EU", "None"]
    assert ranked(tmp_path / "a.csv", content, "--nominal", "play")["skipped"] == 0


def test_two_forms_of_an_accent_are_one_value(tmp_path):
    report = ranked(tmp_path / "a.csv", csv(x=1, play=["\u00e9", "e\u0301"]))
    assert report["labels"] == {"\u00e9": 2}


def test_a_header_of_several_lines_loses_no_row(tmp_path):
    content = '"x\nunit","z\nunit",play\n' + '1,"a\nb",no\n2,c,yes\n' * 10
    assert ranked(tmp_path / "a.csv", content)["rows"] == 20


def test_a_table_parted_by_spaces_with_no_header(tmp_path):
    content = "1    2.5 a\n2   13.5 b\n" * 5
    report = ranked(tmp_path / "a.data", content, "--no-header", target="column2")
    assert [feature["gain"] for feature in report["features"]] == pytest.approx([1, 1])


def test_a_sorted_table_is_marked_and_the_option_settles_it(tmp_path):
    content = csv(age=ROW, coin=COIN, play=ROW > 120)
    for options, verdict in [([], "if independent"), (["--independent"], True)]:
        report = ranked(tmp_path / "a.csv", content, *options)
        assert [feature["beats_chance"] for feature in report["features"]] == [verdict, False]
    assert "pass --independent" in rank(tmp_path / "a.csv", content).stdout


def test_the_table_gives_the_cause_for_a_column_that_is_not_scored(tmp_path):
    content = csv(text=["disk full", "Disk full"], x=[1, 2], play=[0, 1])
    assert "Not scored: column 'text'" in rank(tmp_path / "a.csv", content).stdout
    assert "--case fold" in rank(tmp_path / "a.csv", content, "--top", "1").stderr
