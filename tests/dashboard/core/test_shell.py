import pytest


@pytest.mark.parametrize(
    "step", ["runpy.run_path", "overlapcore.dashboard.core.selected_data.sidebar"]
)
def test_running_out_of_memory_is_one_message(page, monkeypatch, step):
    monkeypatch.setattr(step, lambda *_: bytearray(2**60))
    [error] = page("data").app.error
    assert "ran out of memory" in error.value
