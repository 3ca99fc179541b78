import json

import pytest
from streamlit.runtime.state import SafeSessionState

from overlapcore.dashboard.core.internals import let_callbacks_finish
from overlapcore.dashboard.core.page import visitor


@pytest.mark.parametrize("step", ["runpy.run_path", "overlapcore.dashboard.core.shell.sidebar"])
def test_running_out_of_memory_is_one_message(page, monkeypatch, step):
    monkeypatch.setattr(step, lambda *_, **__: bytearray(2**60))
    [error] = page("data").app.error
    assert "ran out of memory" in error.value


def test_a_tab_still_asks_for_its_painting_if_another_tab_answers_during_its_run(page, monkeypatch):
    """As when two tabs come back to a restarted server at once."""

    def another_tab_answers(_):
        visitor().hear_from_browser({})

    monkeypatch.setattr("overlapcore.dashboard.core.shell.moved", another_tab_answers)
    app = page("overlap", data="painted", table="0123abcd").app
    (sent,) = (e.proto for e in app.get("bidi_component") if "storage" in e.proto.component_name)
    storage = json.loads(sent.json or sent.mixed.json)
    assert (storage["awaited"], storage["heard"]) == (True, False)


def test_a_rerun_that_is_asked_for_waits_for_the_callbacks():
    class OneCallback(dict):
        def on_script_will_rerun(self, *args, **kwargs):
            state["upload"] = "kept"

    class Runner:
        _execing = True

        def stop(self):
            if self._execing:
                raise InterruptedError

    let_callbacks_finish()
    state = SafeSessionState(values := OneCallback(), Runner().stop)
    state.on_script_will_rerun(None)
    assert values == {"upload": "kept"}
    with pytest.raises(InterruptedError):
        state["page"] = "drawn"
