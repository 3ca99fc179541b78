import sys
import tomllib

import pytest

from overlapcore.cli import main
from overlapcore.paths import APP_ROOT


@pytest.fixture
def streamlit_arguments(monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: seen.extend(sys.argv[3:]))
    return seen


def test_the_dashboard_is_private_by_default(streamlit_arguments):
    assert main(["app"]) == 0
    assert streamlit_arguments == ["--server.address=127.0.0.1"]
    config = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False


def test_host_and_port_are_passed_on(streamlit_arguments):
    assert main(["app", "--host", "localhost", "--port", "9000"]) == 0
    assert streamlit_arguments == ["--server.address=localhost", "--server.port=9000"]


def test_a_bad_option_ends_in_one_line(capsys):
    assert main(["app", "--port", "many"]) != 0
    [line] = capsys.readouterr().err.splitlines()
    assert "--port" in line
