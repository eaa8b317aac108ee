"""The geometry of a small plot, for a template to draw as SVG."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

WIDTH, HEIGHT = 300, 110
_WIDEST_BAR = 18
_LABELS = 4


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Plot(NamedTuple):
    top: int  # The value at the top of the axis. Half of it is whole too.
    bars: list[list[Bar]]  # For each series, stacked on the one before.
    lines: list[str]  # For each series, its points.
    labels: list[tuple[float, int]]  # Where along the axis a day is named, and its place in the series.


def stacked(*series: Sequence[int]) -> Plot:
    top = _round_up(max(map(sum, zip(*series, strict=True)), default=0))
    slot = WIDTH / max(len(series[0]), 1)
    width, bars, floor = min(slot * 0.7, _WIDEST_BAR), [], [0] * len(series[0])
    for values in series:
        floor = [below + value for below, value in zip(floor, values, strict=True)]
        bars.append(
            [
                Bar(
                    *(round(n, 1) for n in (slot * (at + 0.5) - width / 2, _y(floor[at], top), width, HEIGHT * v / top))
                )
                for at, v in enumerate(values)
            ]
        )
    return Plot(top, bars, [], [(round(slot * (at + 0.5), 1), at) for at in _labelled(len(series[0]))])


def lines(*series: Sequence[int]) -> Plot:
    top = _round_up(max((value for values in series for value in values), default=0))
    # One point makes no line, so it is drawn level.
    drawn = [[*values, *values] if len(values) == 1 else values for values in series]
    points = [[f"{WIDTH * at / (len(each) - 1):.1f},{_y(v, top):.1f}" for at, v in enumerate(each)] for each in drawn]
    last = len(series[0]) - 1
    labels = [(round(WIDTH * (at / last if last else 1), 1), at) for at in _labelled(last + 1)]
    return Plot(top, [], [" ".join(each) for each in points], labels)


def _labelled(points: int) -> list[int]:
    """Both ends, and evenly between them."""
    return sorted({round((points - 1) * step / (_LABELS - 1)) for step in range(_LABELS)}) if points else []


def _y(value: int, top: int) -> float:
    return HEIGHT * (1 - value / top)


def _round_up(value: int) -> int:
    steps = (step * 10**power for power in count() for step in (2, 4, 6, 8, 10, 12, 16))
    return int(next(step for step in steps if step >= value))
