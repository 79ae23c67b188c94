"""`streamgain watch`, through real processes."""

import gzip
import json
import os
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest
from command import events, on_terminal, run, start

BEFORE = b"ok\nok\nok\nslow\n" * 400
AFTER = b"ok\nerror\n" * 200


def saved_labels(state):
    return events("--state", state)[-1]["labels"]


def test_a_change_then_a_summary():
    change, summary = events("--window", "100", stdin=BEFORE + AFTER)
    assert (change["event"], change["started_at"], change["movers"][0]) == ("change", 1600, "error")
    assert change["before"] == {"ok": 0.75, "slow": 0.25}
    assert summary == {
        "event": "summary",
        "labels": 2000,
        "skipped": 0,
        "malformed": 0,
        "changes": 1,
        "window": 100,
        "entropy": pytest.approx(1),
        "top": {"ok": 0.5, "error": 0.5},
    }


def test_files_as_people_save_them(tmp_path):
    messy = b"\xef\xbb\xbf" + (BEFORE + AFTER).replace(b"\n", b" \r\n").rstrip()
    (tmp_path / "a.gz").write_bytes(gzip.compress(messy))
    assert events(tmp_path / "a.gz") == events(stdin=BEFORE + AFTER)


def test_fail_on_change():
    assert run("watch", "--fail-on-change", stdin=BEFORE).returncode == 0
    assert run("watch", "--fail-on-change", stdin=BEFORE + AFTER).returncode == 1


def test_malformed_lines_are_counted_reported_and_passed():
    lines = [
        b'{"s": 200}',
        b"{oops",
        b"[1]",
        b'{"s": [1]}',
        b"\xff",
        b"x" * 1_000_001,
        b"{}",
        b"",
        b'{"s": true}',
    ]
    result = run("watch", "--field", "s", stdin=b"\n".join(lines))
    summary = json.loads(result.stdout)
    assert (summary["labels"], summary["malformed"], summary["skipped"]) == (2, 5, 2)
    assert summary["top"] == {"200": 0.5, "true": 0.5}
    assert "line 2 of this run is not a JSON object" in result.stderr
    assert "line 6 of this run is over 1,000,000 bytes" in result.stderr


def test_a_field_that_no_line_has_is_an_error():
    result = run("watch", "--field", "stauts", stdin=b'{"status": 1}\n')
    assert (result.returncode, "'stauts'" in result.stderr) == (2, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_output_is_not_held_back_and_a_signal_saves(tmp_path, number):
    with start("watch", "--state", tmp_path / "state", "--every", "0") as process:
        process.stdin.write(BEFORE + AFTER)
        lines = map(json.loads, process.stdout)
        assert next(line for line in lines if line["event"] == "change")["started_at"] == 1600
        next(line for line in lines if line.get("labels") == 2000)
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (128 + number, b"")
    assert saved_labels(tmp_path / "state") == 2000


def test_an_idle_watch_saves_so_that_a_kill_loses_nothing(tmp_path):
    state = tmp_path / "state"
    with start("watch", "--state", state) as process:
        process.stdin.write(BEFORE)
        while not (state.exists() and '"position": 1600' in state.read_text()):
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert saved_labels(state) == 1600


def test_input_with_no_readable_line_is_an_error():
    result = run("watch", stdin="a\nb\n".encode("utf-16"))
    assert (result.returncode, "not UTF-8" in result.stderr) == (2, True)


def test_format_1_with_blank_lines_resumes_quietly_and_keeps_its_line_numbers(tmp_path):
    # It was saved after 1,600 times "ok" and a blank line.
    state = shutil.copy(
        Path(__file__).with_name("fixtures") / "format-1/watch-blanks.json", tmp_path
    )
    change, summary = events("--state", state, stdin=b"ok\n\n" * 800 + b"error\n" * 16)
    assert (change["started_at"], change["before"]) == (4800, {"ok": 1})
    assert (summary["labels"], summary["skipped"]) == (2416, 2400)


@pytest.mark.parametrize("format", ["format-1", "format-2"])
def test_every_format_resumes(tmp_path, format):
    state = shutil.copy(Path(__file__).with_name("fixtures") / format / "watch.json", tmp_path)
    change, summary = events("--state", state, stdin=AFTER)
    assert (change["started_at"], summary["labels"], summary["window"]) == (1600, 2000, 8)


def test_a_full_disk_leaves_the_last_good_file(tmp_path):
    state = tmp_path / "state"
    events("--state", state, stdin=b"a\n")
    size = state.stat().st_size + 100

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    result = run("watch", "--state", state, stdin=BEFORE, preexec_fn=limit_files)
    assert (result.returncode, "cannot save" in result.stderr) == (2, True)
    assert (saved_labels(state), list(tmp_path.iterdir())) == (1, [state])


@pytest.mark.parametrize(
    "damage", [lambda s: s[:-9], lambda s: "[]", lambda s: s.replace("1200", "1201")]
)
def test_a_damaged_state_is_refused_and_left_as_it_is(tmp_path, damage):
    state = tmp_path / "state"
    events("--state", state, stdin=BEFORE)
    damaged = damage(state.read_text())
    state.write_text(damaged)
    result = run("watch", "--state", state, stdin=AFTER)
    assert (result.returncode, "cannot resume" in result.stderr) == (2, True)
    assert state.read_text() == damaged


def test_mistakes_get_one_line(tmp_path):
    events("--state", tmp_path / "state", "--window", "5")
    for arguments, phrase in [
        (["--state", tmp_path / "state", "--window", "6"], "saved with --window 5"),
        (["--false-alarm-every", "1"], "--false-alarm-every must be"),
        ([tmp_path / "absent"], "absent"),
        (["--plot", "a.doc"], ".png"),
        (["--field", "a", "--field", "b"], "--by"),
        (["--by", "region"], "need --field or --match"),
        (["--window", "5m"], "needs --time"),
        (["--window", "soon"], "such as 5m"),
        (["--match", "("], "--match"),
        (["--match", "(.)", "--by", "region"], "(?P<region>"),
        (["--prometheus", tmp_path / "absent/a.prom"], "cannot write"),
        (["--field", "a", "--by", "b.c,b_c", "--prometheus", tmp_path / "a.prom"], "share a name"),
    ]:
        result = run("watch", *arguments)
        assert (result.returncode, phrase in result.stderr, result.stderr.count("\n")) == (
            2,
            True,
            1,
        )


def test_a_closed_pipe_is_quiet_and_no_change():
    with start("watch", "--fail-on-change") as process:
        process.stdout.close()
        process.stdin.write(BEFORE + AFTER)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("descriptor", [0, 1])
def test_a_closed_input_or_output_gets_one_line(descriptor):
    result = run("watch", preexec_fn=lambda: os.close(descriptor))
    assert (result.returncode, "is closed" in result.stderr) == (2, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_fifo_with_no_writer_can_be_stopped(tmp_path, number):
    os.mkfifo(tmp_path / "fifo")
    with start("watch", tmp_path / "fifo", "--state", tmp_path / "state") as process:
        while not (tmp_path / "state").exists():
            assert process.poll() is None
            time.sleep(0.05)
        second = run("watch", "--state", tmp_path / "state")
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert (second.returncode, "another watch is using" in second.stderr) == (2, True)


def test_a_state_file_keeps_its_mode(tmp_path):
    events("--state", tmp_path / "state")
    (tmp_path / "state").chmod(0o600)
    events("--state", tmp_path / "state", stdin=BEFORE)
    assert (tmp_path / "state").stat().st_mode & 0o777 == 0o600


def test_labels_stay_text_on_the_terminal_and_in_the_chart(tmp_path):
    stream = BEFORE + AFTER.replace(b"error", b"[/red]$\\x{$\x1b[2J")
    screen = on_terminal("watch", "--plot", tmp_path / "a.svg", stdin=stream)
    assert "change from line 1,601" in screen
    assert "[/red]$\\x{$\\x1b[2J 0.0% -> 50.0%" in screen
    assert "\x1b[2J" not in screen
    assert "[/red]$\\x{$\\x1b[2J up" in (tmp_path / "a.svg").read_text()
