"""`streamgain rank`, through real processes."""

import gzip
import io
import json
import math
import subprocess
import sys

import pandas as pd
import pytest
from command import on_terminal, rank, ranked, run
from sklearn.metrics import mutual_info_score

import streamgain as sg

ROWS = [["sky", "heat", "play"]] + [
    [
        ["sun", "rain", ""][i % 3],
        "" if i == 4 else f"{i % 7}.5",
        "yes" if i % 7 > 3 or i % 3 == 0 else "no",
    ]
    for i in range(42)
]
ROWS[9][2] = ""


def text(rows=ROWS, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def with_field(row, column, value):
    rows = [list(fields) for fields in ROWS]
    rows[row][column] = value
    return text(rows)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return ranked(tmp_path_factory.mktemp("clean") / "clean.csv", text())


FRAME = pd.read_csv(io.StringIO(text()))


def test_the_numbers_are_right(clean):
    labelled = FRAME.dropna(subset="play")
    features = {feature["feature"]: feature for feature in clean["features"]}
    sides = (labelled.heat <= 4).where(labelled.heat.notna(), "missing").astype(str)
    for name, branches in {"sky": labelled.sky.fillna("missing"), "heat": sides}.items():
        expected = mutual_info_score(branches, labelled.play) / math.log(2)
        assert features[name]["gain"] == pytest.approx(expected, abs=1e-12)
    assert (clean["rows"], clean["skipped"], features["heat"]["threshold"]) == (42, 1, 4)
    assert clean["labels"] == labelled.play.value_counts().to_dict()
    assert features["sky"].keys() == {*sg.FeatureScore._fields, "beats_chance"}
    assert [f["beats_chance"] for f in clean["features"]] == [
        f["evidence"] >= math.log(2 / 0.01) for f in clean["features"]
    ]


SAME = {
    "semicolons with a title.csv": ["Sales, 2024;;\n\n" + text(separator=";")],
    "tabs.TSV.gz": [gzip.compress(text(separator="\t").encode())],
    "bom and crlf.csv": ["\ufeff" + text(end="\r\n")],
    "mixed endings.csv": [text(ROWS[:9], end="\r\n") + text(ROWS[9:])],
    "spaces and trailing separators.csv": [text(separator=" , ", end=" ,\n")],
    "empty rows.csv": ["\n" + text(ROWS[:9]) + "\n,,\n  \n,\n" + text(ROWS[9:]) + "\n\n"],
    "it's a [pattern]*.csv": [with_field(5, 1, " N/A")],
    "question mark.csv": [with_field(5, 1, "?")],
    "decimal comma.csv": [text(separator=";").replace(".", ","), "--decimal", ","],
    "wide.csv": [text().encode("utf-16"), "--encoding", "utf-16"],
    "odd.txt": [text(separator="~"), "--delimiter", "~"],
    "folded.csv": [with_field(1, 0, "SUN"), "--case", "fold"],
    "json lines.log.gz": [gzip.compress(FRAME.to_json(orient="records", lines=True).encode())],
    "array.json": ["\ufeff" + FRAME.to_json(orient="records", indent=1)],
    "row names of pandas.csv": [FRAME.to_csv()],
    "row names of R.tsv": [FRAME.to_csv(sep="\t", index_label=False)],
    "aligned.txt": [text([[field or '""' for field in row] for row in ROWS], "   ")],
    "quoted after spaces.csv": [text([[f'"{field}"' for field in row] for row in ROWS], " , ")],
    "some trailing separators.csv": [text(ROWS[:9]) + text(ROWS[9:], end=",\n")],
    "a title of two lines.csv": ['"Sales\nof 2024"\n' + text()],
    "NA for a label.csv": [with_field(9, 2, "NA")],
    "weka.arff": [
        "% by hand\n@RELATION r\n@attribute sky {sun, 'rain'}\n@attribute heat real\n"
        "@attribute 'play' {yes,no}\n\n@data\n"
        + text([[field or "?" for field in row] for row in ROWS[1:]])
    ],
    "indexed.parquet": [FRAME.set_index(FRAME.index.map(str)).to_parquet()],
    "typed.parquet": [FRAME.to_parquet()],
    "lines.jsonl": ["\n".join(row.dropna().to_json() for _, row in FRAME.iterrows())],
}


@pytest.mark.parametrize("name", SAME)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, clean, name):
    assert ranked(tmp_path / name, *SAME[name], target="PLAY") == clean


@pytest.mark.parametrize("name", ["tabs.TSV.gz", "typed.parquet", "lines.jsonl", "weka.arff"])
@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_a_pipe_gives_the_clean_result(clean, name, path):
    [content] = SAME[name]
    piped = content.encode() if isinstance(content, str) else content
    assert json.loads(run("rank", path, "--target", "play", "--json", stdin=piped).stdout) == clean


def test_no_header_and_the_options_that_choose_columns(tmp_path, clean):
    options = ["--no-header", "--nominal", "column1,column0", "--by", "gain", "--top", "1"]
    [best] = ranked(tmp_path / "a.data", text(ROWS[1:]), *options, target="column2")["features"]
    assert (best["feature"], best["threshold"], best["n_values"]) == ("column1", None, 8)
    [sky] = ranked(tmp_path / "a.csv", text(), "--ignore", "Heat")["features"]
    assert sky["feature"] == "sky"


def column_of(values):
    return "sky,heat,play\n" + "".join(f"sun,{value},no\n" for value in values)


LONG = text() + text(ROWS[1:]) * 7000
UNSCORED = {
    "stray text": (with_field(3, 1, "warm"), ["'heat'", "'warm' in data row 3", "--nominal"]),
    "stray text far down": (LONG + "sun,hot,no\n", ["'heat'", "'hot' in data row 294,043"]),
    "decimal commas": (text(separator=";").replace(".", ","), ["'heat'", "--decimal ,"]),
    "percentages": (text().replace(".5", "%"), ["'heat'", "plain numbers"]),
    "units": (column_of(f"{i} kg" for i in range(20)), ["'0 kg'", "no units"]),
    "currency": (column_of(f"USD {i}.50" for i in range(20)), ["'USD 0.50'"]),
    "codes": (column_of(["ZX/1000", *range(1001, 1020)]), ["'ZX/1000'", "--nominal"]),
    "letter case": (column_of(["disk full", "Disk full"]), ["'Disk full'", "--case fold"]),
    "day or month first": (
        column_of(["01/02/2026", "03/04/2026"]),
        ["--date-format '%d/%m/%Y' or"],
    ),
    "mixed dates": (column_of(["31/01/2026", "Feb 1 2026"]), ["spelling", "--date-format"]),
    "year or day first": (column_of(["20-01-05", "20-01-30"]), ["'%y-%m-%d'"]),
    "a time zone by name": (column_of(["2026-02-28 10:00:00 EST"]), ["spelling"]),
    "a stray among times": (column_of(["9:00", "9:30", "soon"]), ["'soon' in data row 3"]),
    "no such day": (column_of(["2026-02-28", "2026-02-30"]), ["'2026-02-30' in data row 2"]),
    "too many values": (column_of(f"u{i}" for i in range(100_001)), ["over 100,000 values"]),
}


@pytest.mark.parametrize("fault", UNSCORED)
def test_an_ambiguous_side_column_is_listed_with_the_cause(tmp_path, fault):
    content, phrases = UNSCORED[fault]
    sky, heat = ranked(tmp_path / "a.csv", content)["features"]
    assert (sky["feature"], "problem" in sky, sky["gain"] >= 0) == ("sky", False, True)
    assert (heat["gain"], heat["beats_chance"]) == (None, None)
    assert [phrase for phrase in phrases if phrase not in heat["problem"]] == []


REFUSED = {
    "two spellings of a number": ("x,play\n1,1\n2,1.0\n", ["'1' and '1.0'"]),
    "repeated header": ("x,play\nu,no\n" * 2, ["header is repeated"]),
    "letter case": (with_field(1, 2, "Yes"), ["'play'", "'Yes' and 'yes'", "--case fold"]),
    "short row": (text() + "sun,1\n", ["line 44 has fewer fields"]),
    "long row": (with_field(7, 0, "sun,set"), ["line 8 has more fields"]),
    "open quote": (with_field(7, 0, '"sun'), ["line 8 has a quote"]),
    "open quote in the last field": (with_field(7, 2, '"no'), ["line 8 has a quote"]),
    "a field past the header": (
        text(ROWS + ROWS[1:] * 100, end=",\n") + "sun,1,no,more\n",
        ["line 4244 has more fields"],
    ),
    "a long line": (
        LONG + "x" * 9_000_000 + ",1,no\n" + text(ROWS[1:]),
        ["line 294044 has over 4,000,000"],
    ),
    "many columns": (",".join(map(str, range(50_000))) + ",play\n", ["at most 50,000"]),
    "a changed byte in a gzip file": (
        gzip.compress(LONG.encode(), 0).replace(b"sun,0.5,yes", b"sun,0.5,yet", 1),
        ["cannot read"],
    ),
    "cut in a quote": (text() + 'sun,1,"ye', ["line 44 has a quote"]),
    "half an array": ('[{"x": 1, "play": 1},\n', ["cut short"]),
    "a changed byte in a Parquet file": (
        FRAME.to_parquet(compression=None, write_page_checksum=True).replace(b"rain", b"raim", 1),
        ["checksum"],
    ),
    "an undeclared ARFF value": (
        "@relation r\n@attribute x real\n@attribute play {a,b}\n@data\n1,zz\n",
        ["line 5 has 'zz'"],
    ),
    "half a gzip file": (gzip.compress(LONG.encode(), 0)[:2_000_000], ["cannot read"]),
    "a stray price": ("x,play\n" + "".join(f"1,{i}.5\n" for i in range(99)) + "1,ask\n", ["'ask'"]),
    "a short ARFF row": (
        "@relation r\n@attribute x real\n@attribute play {a,b}\n@data\n1,a\n2\n",
        ["line 6 is not a value for each"],
    ),
    "encoding": (with_field(7, 0, "été").encode("cp1252"), ["--encoding"]),
    "encoding far down": ((LONG + "été,1,no\n").encode("cp1252"), ["line 294044", "--encoding"]),
    "unknown target": (with_field(0, 2, "game"), ["'sky', 'heat', 'game'"]),
    "repeated name": (with_field(0, 0, "heat"), ["more than one column 'heat'"]),
    "no rows": (text(ROWS[:1]), ["no row with a value"]),
    "empty": ("", ["has no rows"]),
    "ids as the target": (
        "x,play\n" + "".join(f"1,u{i}\n" for i in range(10_001)),
        ["class labels"],
    ),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_an_ambiguous_file_gets_a_message_that_names_the_cause(tmp_path, fault):
    content, phrases = REFUSED[fault]
    result = rank(tmp_path / "a.csv", content)
    assert (result.returncode, result.stdout) == (2, "")
    assert [phrase for phrase in phrases if phrase not in result.stderr] == []


def test_a_scale_with_a_word_at_its_top_is_nominal_and_says_so(tmp_path):
    result = rank(tmp_path / "a.csv", "doors,play\n" + "2,no\n4,no\n5more,yes\n" * 20, "--json")
    assert json.loads(result.stdout)["features"][0]["n_values"] == 3
    assert "read 'doors' as categories" in result.stderr


def test_numbered_names_are_categories(tmp_path):
    content = "user,play\n" + "".join(f"user {i},no\n" for i in range(20))
    assert ranked(tmp_path / "a.csv", content)["features"][0]["n_values"] == 20


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ('{"x": 1, "play": 1}\n{"x": 2, "pl\n{"x": 1, "play": 1}\n', "is not a JSON object"),
        ('{"x": 1, "play": 1}\n{"X": 2, "play": 1}\n', "more than one letter case"),
        ("", "one JSON object a line"),
    ],
)
def test_faults_in_json_lines(tmp_path, content, phrase):
    result = rank(tmp_path / "a.jsonl", content)
    assert result.returncode == 2
    assert phrase in result.stderr


def test_only_local_files_are_read(tmp_path):
    result = run("rank", "memory://nowhere.csv", "--target", "play", cwd=tmp_path)
    assert (result.returncode, "does not exist" in result.stderr) == (2, True)


def test_names_stay_text_in_queries_tables_and_charts(tmp_path):
    name = "[red]$\\x{$'); DROP \x1b[2J"
    path, plot = tmp_path / "$a'.csv", tmp_path / "ranking.svg"
    path.write_text(with_field(0, 0, name))
    screen = on_terminal("rank", path, "--target", "play", "--plot", plot)
    shown = name.replace("\x1b", "\\x1b")
    assert shown in screen
    assert "\x1b[2J" not in screen
    assert "42 rows read, 1 skipped" in screen
    assert shown in plot.read_text()


def test_version_and_help():
    assert ("uncompiled" in run("--version").stdout) != sg.COMPILED
    assert "--target" in run("rank", "--help").stdout


def test_without_the_extra_it_says_how_to_install_it():
    code = "import sys; sys.modules['duckdb'] = None; from streamgain._cli import main; main()"
    result = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert (
        result.stderr == 'The streamgain command needs its extra: pip install "streamgain[cli]"\n'
    )
