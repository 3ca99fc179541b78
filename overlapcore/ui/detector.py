"""The SVDDs' settings, which every page shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from overlapcore.analysis.overlap import DetectorSettings, PerClass
from overlapcore.data.dataset import Dataset
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH
from overlapcore.ui.link import DATA_BOUND
from overlapcore.ui.settings import Choice, Number, Switch

NU = Number(
    "nu", "ν (nu)", "At most this share of a class is left outside.", DEFAULT_NU, 0.01, 1, 0.01
)
WIDTH = Number(
    "width", "Kernel width", "Narrow hugs the rows; wide is round.", DEFAULT_WIDTH, 0.05, 3, 0.01
)
EXACT = Switch(
    "exact",
    "Exact SVDDs, however large the class",
    "Very large classes get an approximate boundary. The exact one can take minutes.",
    False,
)
_ALIKE = "all"


@dataclass(frozen=True)
class DetectorControls:
    """ν and the width for some classes, alike or each its own. A page may bring other defaults."""

    classes: tuple[str, ...]
    nu: Number = NU
    width: Number = WIDTH

    @property
    def scope(self) -> Choice:
        return Choice(
            f"{DATA_BOUND}scope",
            "Set ν and width for",
            "Choose a class to give each class its own values, and move that class's.",
            _ALIKE,
            {_ALIKE: "all classes alike"}
            | {str(position): f"{name} alone" for position, name in enumerate(self.classes)},
        )

    @property
    def sliders(self) -> tuple[Number, Number]:
        """ν and the width of whatever `scope` points at."""
        scope = self.scope.value
        if scope == _ALIKE:
            return self.nu, self.width
        return self._own(self.nu, int(scope)), self._own(self.width, int(scope))

    def settings(self, fitted_on: Dataset | None = None) -> DetectorSettings:
        """A class that only `fitted_on` has, such as "not A", gets the shared values."""
        names = fitted_on.classes if fitted_on else self.classes
        return DetectorSettings(
            self._values(self.nu, names), self._values(self.width, names), EXACT.value
        )

    def settings_at(self) -> Callable[[float, float], DetectorSettings]:
        """The settings as a function of the two `sliders`, for use outside a script run."""
        now, scope = self.settings(), self.scope.value

        def moved(values: PerClass, to: float) -> PerClass:
            if not isinstance(values, tuple):
                return to
            return tuple((dict(values) | {self.classes[int(scope)]: to}).items())

        return lambda nu, width: replace(now, nu=moved(now.nu, nu), width=moved(now.width, width))

    def _values(self, shared: Number, names: tuple[str, ...]) -> PerClass:
        if self.scope.value == _ALIKE:
            return shared.value
        own = {name: self._own(shared, i).value for i, name in enumerate(self.classes)}
        return tuple((name, own.get(name, shared.value)) for name in names)

    def _own(self, shared: Number, position: int) -> Number:
        return replace(
            shared,
            key=f"{DATA_BOUND}{shared.key}.{position}",
            label=f"{shared.label} of {self.classes[position]}",
            default=shared.value,
        )
