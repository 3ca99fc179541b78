"""The generated data that each page opens on, until the visitor chooses data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    """The first five fields are settings, by their URL keys."""

    data: str = "gaussians"
    overlap: float = 0.5
    ratio: float = 3
    noise: float = 0
    rows: int = 400
    thins: bool = False
    """The page starts from balanced classes, and has an imbalance control of its own."""

    @property
    def texts(self) -> dict[str, str]:
        """Its settings as a link has them."""
        numbers = {key: f"{getattr(self, key):g}" for key in ("overlap", "ratio", "noise", "rows")}
        return {"data": self.data} | numbers


# tests/dashboard/test_examples.py checks over many seeds that each shows its page's point.
EXAMPLES = {
    "": Example(overlap=0.6, ratio=5),
    "data": Example("moons", overlap=0.55, ratio=10, rows=1600),
    "schemes": Example("rings", ratio=1),
    "hyperplanes": Example(overlap=0.4, ratio=8, thins=True),
    "ensemble": Example(overlap=0.65, ratio=10, rows=1000),
    "tune": Example("clusters", ratio=2),
    "compare": Example("rings", ratio=1, rows=800),
}


def example_of(page: str | None) -> Example:
    """By URL path, which is empty for Home."""
    return EXAMPLES.get(page or "", Example())
