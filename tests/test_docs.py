"""Every example in the manual and the docstrings runs, and says what it prints."""

import doctest
import inspect
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command import COMMAND

import streamgain as sg
import streamgain.river
import streamgain.sklearn

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = [
    getattr(module, name)
    for module in (sg, sg.river, sg.sklearn)
    for name in module.__all__
    if not name.isupper()
]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def assert_examples_hold(text, names):
    examples = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@every_page
def test_examples_in_pages(page):
    text = page.read_text()
    assert_examples_hold(text, {})
    for line, output in re.findall(r"```console\n\$ (.*?)\n(.*?)```", text, re.DOTALL):
        line = line.replace("python ", shlex.quote(sys.executable) + " ")
        line = line.replace("streamgain ", shlex.join(COMMAND) + " ")
        assert subprocess.check_output(line, shell=True, cwd=ROOT, text=True) == output


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_docstrings_and_signatures(public):
    assert_examples_hold(public.__doc__, {public.__name__: public})
    assert "kwargs" not in inspect.signature(public).parameters
    if hasattr(public, "update"):
        assert inspect.getdoc(public.update)
        assert {"label", "x"} & inspect.signature(public.update).parameters.keys()


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs Prometheus' promtool")
def test_the_alert_rules_fire(tmp_path):
    eu = 'region="eu"'
    series = {"changes_total": "0x20 1x20", "last_label_timestamp_seconds": "0+60x25 1500x15"}
    cases = [
        ("10m", "Changed", 0),
        ("25m", "Changed", 1),
        ("30m", "Stopped", 0),
        ("40m", "Stopped", 1),
    ]
    test = {
        "interval": "1m",
        "input_series": [
            {"series": f"streamgain_{k}{{{eu}}}", "values": v} for k, v in series.items()
        ],
        "alert_rule_test": [
            {
                "eval_time": at,
                "alertname": f"Predictions{name}",
                "exp_alerts": [{"exp_labels": {"region": "eu"}}] * count,
            }
            for at, name, count in cases
        ],
    }
    newcomer = {
        "interval": "1m",
        "input_series": [{"series": f"streamgain_changes_total{{{eu}}}", "values": "_x22 1x9"}],
        "alert_rule_test": test["alert_rule_test"][:2],
    }
    rules = {"rule_files": [str(ROOT / "docs/examples/alerts.yml")], "tests": [test, newcomer]}
    (tmp_path / "test.yml").write_text(json.dumps(rules))
    subprocess.run(["promtool", "test", "rules", tmp_path / "test.yml"], check=True)


def test_the_weather_example(capsys):
    runpy.run_path(ROOT / "docs/examples/weather.py")
    assert capsys.readouterr().out.split()[3:7] == ["0.9403", "bits", "outlook", "0.2467"]
