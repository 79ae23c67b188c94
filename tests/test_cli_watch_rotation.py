"""`streamgain watch` counts each line once and delivers each alarm, whatever befalls its log."""

import gzip
import json
import random
import shutil
import time
from collections import Counter

import pytest
from command import events, run, start

import streamgain as sg

OK, ERROR = b"ok\n", b"error\n"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs/app.log"


def watch(log):
    return events(log, "--state", log.parents[1] / "state")


def append(log, data):
    with log.open("ab") as file:
        file.write(data)


def rename(log, old):
    log.rename(old)


def copy_and_truncate(log, old):
    shutil.copy(log, old)
    log.write_bytes(b"")


def compress(log, old):
    old.with_name(old.name + ".gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()


def rotate(log, how):
    for old in sorted(log.parent.glob("app.log.*"), key=lambda p: -int(p.name.split(".")[2])):
        _, _, number, *zipped = old.name.split(".")
        old.rename(old.with_name(".".join([log.name, str(int(number) + 1), *zipped])))
    how(log, log.with_name("app.log.1"))


every_way = pytest.mark.parametrize("how", [rename, copy_and_truncate, compress])


@every_way
@pytest.mark.parametrize("new_lines", [200, 3000])
def test_the_rest_of_a_rotated_log_is_read_first(log, how, new_lines):
    append(log, OK * 1000)
    watch(log)
    append(log, ERROR * 500)
    rotate(log, how)
    append(log, OK * new_lines)
    change, *_, summary = watch(log)
    assert 1000 < change["detected_at"] < 1100
    assert summary["labels"] == 1500 + new_lines
    assert watch(log) == [summary]


@every_way
def test_logs_that_look_alike_and_several_rotations_between_runs(log, how):
    written = 0
    for rotations in (1, 0, 1, 3, 1):
        for _ in range(rotations):
            append(log, OK * 50)
            rotate(log, how)
        append(log, OK * 2000 * (rotations != 3))
        written += 2000 * (rotations != 3) + 50 * rotations
        # What was rotated before the first run is not read.
        assert watch(log)[-1]["labels"] == written - 50


def test_a_copy_is_not_a_rotation(log):
    append(log, b"".join(random.Random(0).choices([OK, ERROR], [99, 1], k=3000)))
    watch(log)
    shutil.copy(log, log.with_name("app.log.1"))
    append(log, OK)
    assert watch(log)[-1]["labels"] == 3001


@pytest.mark.parametrize("new_lines", [0, 1])
@pytest.mark.parametrize("zipped", [False, True])
def test_lines_that_come_late_to_a_rotated_log_count_once(log, new_lines, zipped):
    old = log.with_name("app.log.1")
    append(log, OK * 1000)
    watch(log)
    rotate(log, rename)
    append(log, OK * new_lines)
    watch(log)
    append(old, ERROR * 500)
    if zipped:
        compress(old, old)
    append(log, OK * 10)
    assert watch(log)[-1]["labels"] == watch(log)[-1]["labels"] == 1510 + new_lines


def test_a_damaged_rotated_log_does_not_hold_up_the_new_one(log):
    append(log, OK * 1000)
    watch(log)
    append(log, b"".join(random.Random(0).choices([OK, b"slow\n"], k=50_000)))
    rotate(log, compress)
    zipped = log.with_name("app.log.1.gz")
    zipped.write_bytes(zipped.read_bytes()[:-2000])
    append(log, ERROR * 2000)
    result = run("watch", log, "--state", log.parents[1] / "state")
    assert (result.returncode, "app.log.1.gz is lost" in result.stderr) == (0, True)
    assert watch(log)[-1]["top"] == {"error": 1}


def test_a_log_that_is_gone_is_reported(log):
    append(log, OK * 1000 + b"o")
    watch(log)
    log.write_bytes(ERROR * 5)
    result = run("watch", log, "--state", log.parents[1] / "state")
    assert "are lost" in result.stderr
    assert json.loads(result.stdout.splitlines()[-1])["labels"] == 1006


def test_a_renamed_folder_and_a_run_on_a_pipe_count_nothing_twice(log):
    append(log, OK * 1000)
    watch(log)
    moved = log.parent.rename(log.parents[1] / "moved") / log.name
    events("--state", log.parents[1] / "state")
    append(moved, OK * 10)
    assert watch(moved)[-1]["labels"] == 1010


def test_a_half_written_line_is_counted_once_and_whole(log):
    state = log.parents[1] / "state"
    log.write_bytes(b'{"s": "ok"}\n{"s": "er')
    events(log, "--state", state, "--field", "s")
    append(log, b'ror"}\n{"s": "last"}')
    for summary in (watch(log)[-1], events("--state", state)[-1]):
        assert (summary["top"].keys(), summary["labels"]) == ({"ok", "error", "last"}, 3)
        assert summary["malformed"] == 0


def test_an_alarm_on_a_last_line_with_no_newline_comes_once(log):
    append(log, OK * 800 + ERROR * 15 + b"error")
    statuses = []
    for more in (b"", b"", b"\n", ERROR):
        append(log, more)
        statuses.append(
            run("watch", log, "--state", log.parents[1] / "state", "--fail-on-change").returncode
        )
    assert statuses == [1, 0, 0, 0]


@pytest.mark.parametrize("piped", [False, True])
def test_an_alarm_that_could_not_be_printed_comes_in_the_next_run(log, piped):
    append(log, OK * 800 + ERROR * 100)
    options = [*[log] * (not piped), "--state", log.parents[1] / "state"]
    with open("/dev/full", "w") as full, start("watch", *options, stdout=full) as process:
        process.communicate(log.read_bytes() * piped)
        assert process.returncode == 2
    change, summary = events(*options)
    assert (change["started_at"], summary["labels"], summary["changes"]) == (800, 900, 1)
    assert events(*options) == [summary]


def test_kills_at_random_moments_lose_no_line_and_no_alarm(log):
    rng, labels, printed = random.Random(0), [], set()
    options = [log, "--state", log.parents[1] / "state", "--window", "100000000"]
    append(log, b"")
    events(*options)
    for turn in range(8):
        for _ in range(2):
            more = rng.choices(
                ["ok", "error"], [1, rng.random()], k=100_000 if sg.COMPILED else 2000
            )
            append(log, "".join(label + "\n" for label in more).encode())
            labels += more
            if turn % 2:
                rotate(log, rng.choice([rename, copy_and_truncate, compress]))
                append(log, b"")
        with start("watch", *options) as process:
            time.sleep(rng.uniform(0.1, 1.5))
            process.kill()
            printed |= {e.get("detected_at") for e in whole_lines(process.stdout.read())}
    *changes, summary = events(*options)
    printed |= {change["detected_at"] for change in changes}
    assert summary["labels"] == len(labels)
    assert summary["top"] == {
        label: count / len(labels) for label, count in Counter(labels).items()
    }
    assert printed - {None} == {c.detected_at for c in sg.LabelMonitor().update_many(labels)}


def whole_lines(output):
    return map(json.loads, output.split(b"\n")[:-1])
