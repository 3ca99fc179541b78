"""Streamlit's calls of a component wait for its module, and so may run in any order."""

OVERTAKEN = """async () => {
  const { persistent } = await import("/live-plot/scripts/dom.js");
  const parentElement = document.body.appendChild(document.createElement("div"));
  const counts = { built: 0, closed: 0 };
  const draw = persistent(class {
    constructor() { counts.built++; }
    update() {}
    close() { counts.closed++; }
  });
  const [endNewer, endOlder] = ["newer", "older"].map((data) => draw({ parentElement, data }));
  endOlder();
  const whileShown = { ...counts };
  parentElement.remove();
  endNewer();
  endOlder();
  return [whileShown, counts];
}"""


def test_an_overtaken_call_that_runs_last_does_not_remove_the_plot(visit):
    while_shown, afterwards = visit("/").evaluate(OVERTAKEN)
    assert while_shown == {"built": 1, "closed": 0}
    assert afterwards == {"built": 1, "closed": 1}
