"""Training curves as SVG."""

import io
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FormatStrFormatter, LogLocator, NullFormatter

from inkdigit.models.card import Point

STYLE = {
    "text.parse_math": False,  # a $ in a recipe's name is a dollar sign
    "svg.hashsalt": "inkdigit",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e8ec",
    "font.size": 10,
}


def curves(histories: Mapping[str, Sequence[Sequence[Point]]]) -> bytes:
    """Loss and error side by side: a colour for each name, and a line for each of its seeds."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(10, 3.8 + 0.22 * (len(histories) // 2 + 1)), layout="constrained")
        loss, error = figure.subplots(1, 2)
        palette = matplotlib.colormaps["tab10" if len(histories) <= 10 else "tab20"]
        legend = []
        for index, (name, runs) in enumerate(histories.items()):
            style = {"color": palette(index % palette.N), "alpha": 1 if len(runs) == 1 else 0.65, "linewidth": 1.4}
            legend.append(Line2D([], [], color=palette(index % palette.N), label=name))
            for points in runs:
                steps = [point.step for point in points]
                loss.plot(steps, [point.loss for point in points], **style)
                error.plot(steps, [100 * point.error for point in points], **style)
                held = [(p.step, p.validation_loss, p.validation_error) for p in points]
                checked = [(step, cost, 100 * wrong) for step, cost, wrong in held if wrong is not None]
                loss.plot([c[0] for c in checked], [c[1] for c in checked], "--", **style)
                error.plot([c[0] for c in checked], [c[2] for c in checked], "--", **style)
        if any(point.validation_error is not None for runs in histories.values() for run in runs for point in run):
            legend += [
                Line2D([], [], color="grey", ls=ls, label=name)
                for ls, name in (("-", "training"), ("--", "validation"))
            ]
        lengths = [run[-1].step for runs in histories.values() for run in runs if run]
        for axes, title in ((loss, "Loss"), (error, "Error, %")):
            axes.set(title=title, xlabel="updates")
            if max(lengths, default=0) > 20 * min(lengths, default=0):  # or the short runs would be upright lines
                axes.set_xscale("symlog", linthresh=1, linscale=0.3)
                axes.set_xlim(left=0)
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            if axes.dataLim.y1 > 10 * axes.dataLim.minposy:
                axes.set_yscale("log", nonpositive="mask")
                axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
                axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
                axes.yaxis.set_minor_formatter(NullFormatter())
        figure.legend(handles=legend, loc="outside lower center", ncols=2, frameon=False)
        stream = io.BytesIO()
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()
