"""Charts as SVG, drawn by leather, for pages and PDFs alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any
from xml.etree.ElementTree import Element

import leather
from django.utils.safestring import SafeString

from sentry_site.presentation.svg import FONT, Tone, add, markup

Format = Callable[[float], str]
LABEL_GAP = 22

vars(leather.theme).update(
    background_color="none",
    margin=0.015,
    tick_color=Tone.LINE,
    zero_color=Tone.SOFT,
    label_color=Tone.MUTED,
    legend_color=Tone.MUTED,
    axis_title_color=Tone.MUTED,
    legend_gap=8,
    legend_bubble_size=9,
    legend_bubble_offset=4,
    **{
        f"{part}_font_{name}": value
        for part in ("tick", "legend", "axis_title")
        for name, value in {"family": FONT, "size": 11, "char_height": 12, "char_width": 6}.items()
    },
)


@dataclass(frozen=True)
class Columns:
    """A value for each label. Values below zero hang under the axis."""

    name: str
    values: Sequence[float]
    tone: Tone = Tone.ACCENT


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float]]
    tone: Tone = Tone.ACCENT
    dashed: bool = False


def compact(value: float) -> str:
    """1.2k, 35M."""
    size, suffix = next(((n, s) for n, s in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if abs(value) >= n), (1, ""))
    return f"{value / size:.4g}{suffix}"


def column_chart(
    *,
    title: str,
    labels: Sequence[str],
    series: Sequence[Columns],
    axis: Format = compact,
    exact: Format = "{:,.0f}".format,
    marked: tuple[int, str] | None = None,
    size: tuple[int, int] = (620, 200),
) -> SafeString:
    """Stacked columns over distinct labels. `marked` flags one column with a word; `exact` words the hover text."""
    chart = leather.Chart()
    tips = [
        "\n".join([label, *(f"{one.name}: {exact(one.values[index])}" for one in series if one.values[index])])
        for index, label in enumerate(labels)
    ]
    stacks = _Stacks(series, tips, marked)
    chart.add_series(leather.Series([(label, 0) for label in labels]), stacks)
    # leather gives a legend only to a chart with several layers.
    for one in series if len(series) > 1 else []:
        chart.add_series(leather.Series([(labels[0], 0)], name=one.name), _Key(one.tone))
    chart.set_x_scale(leather.Ordinal(list(labels)))
    step = ceil(len(labels) * (6 * max(map(len, labels)) + LABEL_GAP) / size[0])
    chart.add_x_axis(ticks=list(labels[step // 2 :: step]))
    columns = list(zip(*(one.values for one in series), strict=True))
    low = min(sum(value for value in column if value < 0) for column in columns)
    high = max(sum(value for value in column if value > 0) for column in columns)
    ticks = _ticks(low, high, whole=all(isinstance(value, int) for column in columns for value in column))
    chart.set_y_scale(_Span(ticks[0], ticks[-1]))
    chart.add_y_axis(ticks=ticks, tick_formatter=lambda value, *_: axis(value))
    drawing = chart.to_svg_group(*size)
    if low == high == 0:
        add(
            drawing,
            "text",
            "None yet",
            x=size[0] / 2,
            y=size[1] / 2,
            text_anchor="middle",
            font_size=12,
            fill=Tone.MUTED,
        )
    for tick in drawing.iterfind(".//g[@class='axis bottom']/g"):
        del tick[0]  # its grid line, which would run through the column
    return markup(drawing, box=(0, 0, *size), kind="chart", role="img", title=title)


def line_chart(
    *,
    title: str,
    lines: Sequence[Line],
    x_name: str,
    y_name: str,
    x_axis: Format = compact,
    y_axis: Format = compact,
    size: tuple[int, int] = (620, 300),
) -> SafeString:
    """Lines over two numeric axes, each of which includes zero. A line of one point is a dot."""
    chart = leather.Chart()
    for line in lines:
        points = [(float(x), float(y)) for x, y in line.points]
        if len(points) == 1:
            chart.add_dots(points, name=line.name, fill_color=line.tone, radius=5)
        else:
            dashes = "5 4" if line.dashed else None
            chart.add_line(points, name=line.name, stroke_color=line.tone, stroke_dasharray=dashes)
    xs, ys = zip(*(point for line in lines for point in line.points), strict=True)
    x_ticks, y_ticks = _ticks(min(0, *xs), max(0, *xs)), _ticks(min(0, *ys), max(0, *ys))
    chart.set_x_scale(_Span(x_ticks[0], x_ticks[-1]))
    chart.set_y_scale(_Span(y_ticks[0], y_ticks[-1]))
    chart.add_x_axis(x_ticks, lambda value, *_: x_axis(value), x_name)
    chart.add_y_axis(y_ticks, lambda value, *_: y_axis(value), y_name)
    return markup(chart.to_svg_group(*size), box=(-8, 0, size[0] + 20, size[1]), kind="chart", role="img", title=title)


def _ticks(low: float, high: float, *, whole: bool = False) -> list[float]:
    """Round values that cover the range and pass through zero."""
    rough = max((high - low) / 6, float(whole)) or 1.0
    unit = 10 ** floor(log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first = floor(low / step)
    return [float(f"{step * number:.12g}") for number in range(first, max(ceil(high / step), first + 1) + 1)]


@dataclass
class _Span(leather.Scale):
    """A linear scale that ends exactly at its outer ticks."""

    low: float
    high: float

    def contains(self, value: float) -> bool:
        return True

    def project(self, value: float, start: float, end: float) -> float:
        return round(start + (end - start) * (value - self.low) / (self.high - self.low), 1)


@dataclass
class _Stacks(leather.Shape):
    series: Sequence[Columns]
    tips: Sequence[str]
    marked: tuple[int, str] | None

    def validate_series(self, series: Any) -> None:
        """Any labels will do."""

    def legend_to_svg(self, *_: Any) -> list[Any]:
        return []

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: _Span, *_: Any) -> Element:
        group, pitch = Element("g"), width / len(self.tips)
        thickness = min(pitch * 0.72, 44.0)
        for index, tip in enumerate(self.tips):
            middle, column = pitch * (index + 0.5), add(group, "g")
            add(column, "title", tip)
            band = add(column, "rect", class_="band", x=middle - pitch / 2, width=pitch, height=height, fill="none")
            if self.marked and self.marked[0] == index:
                band.set("fill", Tone.WARN_TINT)
                add(column, "path", d=f"M{middle - 4:.1f} -6h8l-4 6z", fill=Tone.WARN)
                label = {"font_size": 11, "font_weight": 700, "text_anchor": "middle", "fill": Tone.TEXT}
                add(column, "text", self.marked[1], x=min(middle, width - 8), y=-9, **label)
            reached = {True: 0.0, False: 0.0}
            for one in self.series:
                if value := one.values[index]:
                    ends = [y_scale.project(reached[value > 0] + part, height, 0) for part in (0, value)]
                    reached[value > 0] += value
                    tall = max(1.5, abs(ends[0] - ends[1]))
                    top = ends[0] - tall if value > 0 else ends[0]
                    add(column, "rect", x=middle - thickness / 2, y=top, width=thickness, height=tall, fill=one.tone)
        return group


class _Key(leather.Columns):
    """An entry in the legend, with nothing of its own to draw."""

    def to_svg(self, *_: Any) -> Element:
        return Element("g")
