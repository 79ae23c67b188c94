"""Run the real command in a process of its own."""

import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-P", "-m", "streamgain"]


def run(*arguments, stdin=b"", **options):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, **options
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr
    assert "Warning" not in result.stderr
    return result


def events(*arguments, **options):
    result = run("watch", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def rank(path, content, *options, target="play"):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return run("rank", path, "--target", target, *options)


def ranked(path, content, *options, **target):
    result = rank(path, content, "--json", *options, **target)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def start(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *map(str, arguments)], bufsize=0, **pipes | options)


def on_terminal(*arguments, stdin=b""):
    """What the command writes to a terminal."""
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with start(*arguments, stdout=terminal, stderr=terminal, env=environment) as process:
        os.close(terminal)
        process.stdin.write(stdin)
        process.stdin.close()
        output = b""
        try:
            while data := os.read(screen, 65536):
                output += data
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(screen)
    return output.decode()
