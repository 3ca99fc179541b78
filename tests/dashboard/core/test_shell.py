import pytest
from streamlit.runtime.state import SafeSessionState

from overlapcore.dashboard.core.internals import let_callbacks_finish


@pytest.mark.parametrize("step", ["runpy.run_path", "overlapcore.dashboard.core.shell.sidebar"])
def test_running_out_of_memory_is_one_message(page, monkeypatch, step):
    monkeypatch.setattr(step, lambda *_, **__: bytearray(2**60))
    [error] = page("data").app.error
    assert "ran out of memory" in error.value


def test_a_rerun_that_is_asked_for_waits_for_the_callbacks():
    class OneCallback(dict):
        def on_script_will_rerun(self, *args, **kwargs):
            state["upload"] = "kept"

    def stop():
        raise InterruptedError

    let_callbacks_finish()
    state = SafeSessionState(values := OneCallback(), stop)
    state.on_script_will_rerun(None)
    assert values == {"upload": "kept"}
    with pytest.raises(InterruptedError):
        state["page"] = "drawn"
