"""A chart as SVG paths. It stretches to any width; its labels are placed by share, and keep their size."""

from collections.abc import Iterable, Iterator

from gateway.model.time import DAY, HOUR

SIZE = 2880
"""The side of the square in which paths are drawn: half a minute of a day is one unit."""
COUNT_STEPS = tuple(digit * 10**power for power in range(7) for digit in (1, 2, 5))


class Plot:
    """Each layer is a class of `plot.css`, and lies above those that were begun before it."""

    def __init__(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The values at the left and right edges, and at the bottom and top."""
        self._x, self._y = x, y
        self.layers: dict[str, list[str]] = {}
        self.x_labels: list[tuple[str, str]] = []
        self.y_labels: list[tuple[str, str]] = []

    def box(self, layer: str, left: float, right: float, low: float | None = None, high: float | None = None) -> None:
        """Without `low` and `high`, from bottom to top."""
        bottom, top = SIZE if low is None else self._down(low), 0 if high is None else self._down(high)
        self._add(layer, f"M{self._across(left)} {bottom}H{self._across(right)}V{top}H{self._across(left)}z")

    def dot(self, layer: str, x: float, y: float) -> None:
        self._add(layer, f"M{self._across(x)} {self._down(y)}h.1")

    def line(self, layer: str, *points: tuple[float, float]) -> None:
        self._add(layer, "M" + " ".join(f"{self._across(x)} {self._down(y)}" for x, y in points))

    def upright(self, layer: str, x: float) -> None:
        self.line(layer, (x, self._y[0]), (x, self._y[1]))

    def label_x(self, x: float, text: str) -> None:
        self.x_labels.append((f"{self._across(x) / SIZE:.1%}", text))

    def label_y(self, y: float, text: str) -> None:
        self.y_labels.append((f"{self._down(y) / SIZE:.1%}", text))
        self.line("grid", (self._x[0], y), (self._x[1], y))

    def _across(self, x: float) -> int:
        return round((x - self._x[0]) / (self._x[1] - self._x[0]) * SIZE)

    def _down(self, y: float) -> int:
        return round((self._y[1] - y) / (self._y[1] - self._y[0]) * SIZE)

    def _add(self, layer: str, path: str) -> None:
        self.layers.setdefault(layer, []).append(path)


def day_plot(bottom: float, top: float, labelled: bool = True) -> Plot:
    """From midnight to midnight."""
    plot = Plot((0, DAY), (bottom, top))
    for hour in (6, 12, 18):
        plot.upright("grid", hour * HOUR)
        if labelled:
            plot.label_x(hour * HOUR, f"{hour:02}:00")
    return plot


def runs(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Each stretch of consecutive numbers, as its first and the one after its last."""
    present = set(numbers)
    for first in sorted(number for number in present if number - 1 not in present):
        end = first + 1
        while end in present:
            end += 1
        yield first, end


def scale(low: float, high: float, steps: Iterable[float], most: int = 4) -> list[float]:
    """Round values that enclose `low` and `high`, in the first of `steps` that needs at most `most` of them."""
    for step in steps:
        first, last = int(low // step), int(-(-high // step))
        if last - first <= most:
            break
    return [index * step for index in range(first, max(last, first + 1) + 1)]


def quantile(values: Iterable[float], share: float) -> float:
    """Interpolated. The `statistics` module would bring `fractions` into the resident process for this alone."""
    ordered = sorted(values)
    index, rest = divmod(share * (len(ordered) - 1), 1)
    below, above = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return below + rest * (above - below)
