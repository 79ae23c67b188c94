"""`streamgain watch` on real logs: fields, patterns, segments, times, references and metrics."""

import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from command import events, on_terminal, run
from prometheus_client.parser import text_string_to_metric_families
from scipy.spatial.distance import jensenshannon

START = datetime(2026, 3, 1, tzinfo=UTC)
ODD_REGION = 'u"s\\\n[red]$x^$'


def rows(size=4000, incident=3200):
    """Two regions in turn, a line a second. In eu, "ok" turns to "error"."""
    return [
        {
            "ts": (START + timedelta(seconds=i)).isoformat(),
            "region": ["eu", "us"][i % 2],
            "label": "slow" if i % 8 > 5 else "error" if i >= incident and i % 2 == 0 else "ok",
        }
        for i in range(size)
    ]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


FRAME = pd.DataFrame(rows())
OPTIONS = ["--field", "label", "--by", "region", "--time", "ts"]


@pytest.fixture(scope="module")
def clean():
    return events(*OPTIONS, stdin=json_lines(rows()))


def test_a_change_names_its_segment_line_and_time(clean):
    change, eu, us, whole = clean
    assert (change["segment"], change["started_at"]) == ({"region": "eu"}, 3200)
    assert change["started_time"] == "2026-03-01T00:53:20+00:00"
    assert change["detected_time"] == rows()[change["detected_at"]]["ts"]
    assert [(e["segment"]["region"], e["labels"], e["changes"]) for e in (eu, us)] == [
        ("eu", 2000, 1),
        ("us", 2000, 0),
    ]
    assert us["top"] == {"ok": 0.75, "slow": 0.25}
    assert (whole["labels"], whole["segments"], whole["changes"]) == (4000, 2, 1)


@pytest.mark.parametrize(
    ("text", "options", "offset"),
    [
        (FRAME.to_csv(index=False), OPTIONS, 1),
        (FRAME.rename(columns=str.upper).to_csv(sep="\t", lineterminator="\r\n"), OPTIONS, 1),
        ("Predictions\n;;\n" + FRAME.to_csv(sep=";", index=False, quoting=1), OPTIONS, 3),
        (
            "starting\n" + "".join("{ts} [{region}] -> {label}\n".format(**row) for row in rows()),
            ["--match", r"(?P<ts>\S+) \[(?P<region>\w+)\] -> (\w+)", *OPTIONS[2:]],
            1,
        ),
        (
            json_lines({"a": {"b": row.pop("label")}, **row} for row in rows()).decode(),
            ["--field", "a.b", *OPTIONS[2:]],
            0,
        ),
    ],
    ids=["csv", "tsv", "titled", "pattern", "nested"],
)
def test_other_forms_give_the_same_events(clean, text, options, offset):
    change, *segments, _ = events(*options, stdin=text.encode())
    moved = {end: clean[0][end] + offset for end in ("started_at", "detected_at")}
    assert (change, segments) == (clean[0] | moved, clean[1:3])


def test_a_table_resumes_below_its_header(tmp_path, clean):
    log, lines = tmp_path / "a.csv", FRAME.to_csv(index=False).splitlines(keepends=True)
    log.write_text("".join(lines[:3210]))
    events(log, "--state", tmp_path / "state", *OPTIONS)
    log.write_text("".join(lines))
    change, *segments, _ = events(log, "--state", tmp_path / "state")
    assert (change["started_time"], segments) == (clean[0]["started_time"], clean[1:3])


def test_a_window_of_time_and_epoch_seconds():
    records = [{"t": 1.7e9 + i, "k": "old" if i < 700 else "ab"[i % 2]} for i in range(1000)]
    records[900]["t"] = None  # which must not lose the label
    *changes, summary = events(
        "--field", "k", "--time", "t", "--window", "5m", stdin=json_lines(records)
    )
    assert (summary["top"], summary["labels"]) == ({"a": 0.5, "b": 0.5}, 1000)
    assert changes[0]["started_time"] == 1.7e9 + changes[0]["started_at"]


@pytest.mark.parametrize(
    "time", [1772323200000, "1772323200.0", "01/Mar/2026:01:00:00 +0100", "2026-03-01 00:00:00,000"]
)
def test_other_forms_of_time(tmp_path, time):
    options = [
        "--field",
        "k",
        "--time",
        "t",
        "--state",
        tmp_path / "state",
        "--prometheus",
        tmp_path / "a.prom",
    ]
    events(*options, stdin=json_lines([{"k": 1, "t": time}]))
    assert events(*options, stdin=json_lines([{"k": 1, "t": "soon"}]))[-1]["labels"] == 2
    assert "timestamp_seconds 1.7723232e+09" in (tmp_path / "a.prom").read_text()


def test_times_that_cannot_be_read_are_refused_with_the_cause():
    result = run("watch", "--field", "k", "--time", "t", stdin=b'{"k": 1, "t": "1 March"}\n')
    assert (result.returncode, "ISO 8601" in result.stderr) == (2, True)


def test_a_table_may_be_empty_at_first_and_have_braces_later(tmp_path):
    log = tmp_path / "a.csv"
    for rows_so_far in range(3):
        log.write_text("id,k\n" + "{3F25},ok\n" * rows_so_far)
        assert (
            events(log, "--field", "k", "--state", tmp_path / "state")[-1]["labels"] == rows_so_far
        )


def test_absent_fields_are_missing_but_blank_lines_are_passed_over():
    before = json_lines({"k": "ab"[i % 2]} for i in range(1008))
    [change, _] = events("--field", "k", stdin=before + b'{}\n{"k": null}\n{"k": NaN}\n' * 100)
    assert (change["movers"][0], change["after"]) == (None, {"null": 1})
    [summary] = events("--field", "k", stdin=before + b"\n" * 1000)
    assert (summary["labels"], summary["skipped"]) == (1008, 1000)


def test_missing_labels_are_told_from_real_ones():
    labels = ["a"] * 800 + [None, "null", "\\null", "(rare labels)"] * 4
    change, _ = events("--field", "k", stdin=json_lines({"k": label} for label in labels))
    assert change["after"] == dict.fromkeys(["null", "\\null", "\\\\null", "\\(rare labels)"], 0.25)


@pytest.mark.parametrize(
    ("line", "options", "phrase"),
    [("t={} INFO job", [], "--match"), ('{{"p": 0.{}1}}', ["--field", "p"], "into bins")],
)
def test_labels_that_hardly_repeat_stop_the_run(tmp_path, line, options, phrase):
    lines = [line.format(i).encode() + b"\n" for i in range(2000)]
    events("--state", tmp_path / "state", *options, stdin=b"".join(lines[:1000]))
    result = run("watch", "--state", tmp_path / "state", stdin=b"".join(lines[1000:]))
    assert (result.returncode, phrase in result.stderr) == (2, True)


def test_limits():
    result = run("watch", stdin=b"a\n" + b"b" * 1001 + b"\n")
    assert json.loads(result.stdout)["malformed"] == 1
    assert "over 1,000 characters" in result.stderr
    users = json_lines({"k": "a", "user": i} for i in range(10_001))
    result = run("watch", "--field", "k", "--by", "user", stdin=users)
    assert (result.returncode, "over 10,000 segments" in result.stderr) == (2, True)


@pytest.mark.parametrize("options", [["--match", "x=(.)"], ["--field", "k", "--by", "regoin"]])
def test_a_pattern_or_a_field_that_no_line_has_is_an_error(options):
    result = run("watch", *options, stdin=b'{"k": 1}\n')
    assert (result.returncode, "no line of this run had" in result.stderr) == (2, True)


def test_a_reference_finds_a_segment_that_starts_off_wrong(tmp_path):
    reference, state = tmp_path / "train.csv", tmp_path / "state"
    FRAME[:3200][["region", "label"]].to_csv(reference, index=False)
    live = json_lines([*rows(400, 0), rows()[0] | {"region": "new"}])
    change, eu, us, new, _ = events(
        *OPTIONS, "--reference", reference, "--state", state, stdin=live
    )
    assert (change["segment"], change["started_at"]) == ({"region": "eu"}, 0)
    assert eu["distance"] == pytest.approx(jensenshannon([3, 1, 0], [0, 1, 3], base=2) ** 2)
    assert (us["distance"], new["distance"]) == (pytest.approx(0), None)
    assert events("--state", state, "--reference", reference)[0] == eu
    FRAME.to_csv(reference)
    assert "reference" in run("watch", "--state", state, "--reference", reference).stderr


def test_segments_share_the_budget_of_false_alarms():
    rng = np.random.default_rng(0)
    lines = "".join(f"{a},{b}\n" for a, b in rng.integers([50, 3], size=(200_000, 2)))
    options = ["--field", "k", "--by", "s", "--false-alarm-every", "10000"]
    assert 0 < events(*options, stdin=f"s,k\n{lines}".encode())[-1]["changes"] <= 20


def test_metrics(tmp_path):
    records = [row | {"geo": {"région": row["region"].replace("us", ODD_REGION)}} for row in rows()]
    log, metrics = tmp_path / "log", tmp_path / "a.prom"
    log.write_bytes(json_lines([*records, records[-1] | {"label": None}]) + b"{oops\n")
    events(
        log,
        "--field",
        "label",
        "--by",
        "geo.région",
        "--time",
        "ts",
        "--reference",
        log,
        "--prometheus",
        metrics,
    )
    found = {
        (sample.name.removeprefix("streamgain_"), *sample.labels.items()): sample.value
        for family in text_string_to_metric_families(metrics.read_text())
        for sample in family.samples
    }
    eu, us = ("geo_r_gion", "eu"), ("geo_r_gion", ODD_REGION)
    assert (found["labels_total", eu], found["missing_total", us], found["malformed_total",]) == (
        2000,
        1,
        1,
    )
    assert (found["changes_total", eu] > 0, found["changes_total", us]) == (True, 0)
    assert found["entropy", us] == pytest.approx(0.8113, abs=0.002)
    assert found["distance", eu] > 0.1 > found["distance", us]
    assert found["last_label_timestamp_seconds", us] == START.timestamp() + 3999
    if shutil.which("promtool"):
        subprocess.run(["promtool", "check", "metrics"], input=metrics.read_bytes(), check=True)


def test_the_terminal_lists_the_segments_that_changed_and_the_plot_has_times(tmp_path):
    records = [row | {"region": row["region"].replace("eu", "[red]$x^$")} for row in rows()]
    screen = on_terminal("watch", *OPTIONS, "--plot", tmp_path / "a.svg", stdin=json_lines(records))
    assert "region=[red]$x^$: change from 2026-03-01 00:53:20 UTC" in screen
    assert "segments that changed in this run: 1" in screen
    plot = (tmp_path / "a.svg").read_text()
    assert "00:30" in plot
    assert "region=[red]$x^$ " in plot
