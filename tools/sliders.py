"""Move a notebook's controls as a reader would. This runs inside the notebook's kernel."""

import base64
import html
import io
import itertools
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ipywidgets
import numpy as np
from IPython.display import display
from IPython.utils.capture import capture_output
from ipywidgets.widgets.interaction import show_inline_matplotlib_plots
from ipywidgets.widgets.widget import _instances
from PIL import Image

MAX_FRAMES = 64  # for one `interact` on the site; each takes about 0.2 s and 10 kB


def positions(control: Any) -> dict[str, Any]:
    """The label and the value of each position of a slider, a menu or a check box."""
    if isinstance(control, ipywidgets.Checkbox):
        return {"no": False, "yes": True}
    if hasattr(control, "options"):
        return dict(zip(control._options_labels, control._options_values, strict=True))
    steps = int((control.max - control.min) / control.step + 1e-9)
    values = [round(control.min + step * control.step, 12) for step in range(steps + 1)]
    if isinstance(control, ipywidgets.FloatLogSlider):
        values = [control.base**value for value in values]
    return {f"{value:g}": value for value in values}


def latest_interact() -> tuple[Any, list[Any]]:
    """The last `interact` that was called, and its controls."""
    *_, box = (each for each in _instances.values() if isinstance(each, ipywidgets.interactive))
    return box, [each for each in box.kwargs_widgets if not isinstance(each, ipywidgets.fixed)]


def move_all() -> None:
    """Take each control in turn to both ends, or through every option if it is not a slider."""
    for control in latest_interact()[1]:
        values = list(positions(control).values())
        is_slider = "Slider" in type(control).__name__
        for value in [*([values[0], values[-1]] if is_slider else values), control.value]:
            control.value = value  # `interact` calls its function again


def thinned(control: Any, count: int) -> tuple[dict[str, Any], int]:
    """`count` evenly spread positions, and the index among them of the one that it starts at."""
    labels, values = zip(*positions(control).items(), strict=True)
    if control.value in values:
        start = values.index(control.value)
    else:
        start = int(np.abs(np.array(values) - control.value).argmin())
    kept = np.linspace(0, len(values) - 1, count).round().astype(int)
    nearest = int(np.abs(kept - start).argmin())
    kept[nearest] = start
    return {labels[index]: values[index] for index in kept}, nearest


def as_html(captured: Any, paths: Iterator[Path]) -> str:
    """What one call showed. Its figures are saved, with 64 colours, at the next of `paths`."""
    parts = [f"<pre>{html.escape(captured.stdout)}</pre>"] if captured.stdout.strip() else []
    for data in (output.data for output in captured.outputs):
        if "image/png" in data:
            image, path = Image.open(io.BytesIO(base64.b64decode(data["image/png"]))), next(paths)
            image.convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(path)
            parts.append(f'<img src="{path.parent.name}/{path.name}">')
        else:
            parts.append(data.get("text/html") or f"<pre>{html.escape(data['text/plain'])}</pre>")
    return "".join(parts)


def save_frames(file: str) -> None:
    """Save as JSON what the last `interact` shows, at each combination of its positions."""
    (box, controls), target = latest_interact(), Path(file)
    counts = [len(positions(control)) for control in controls]
    while math.prod(counts) > MAX_FRAMES:
        counts[counts.index(max(counts))] -= 1
    choices, starts = zip(*map(thinned, controls, counts), strict=True)
    paths = (target.with_name(f"{target.stem}-{number}.png") for number in itertools.count())
    frames = []
    for values in itertools.product(*(choice.values() for choice in choices)):
        moved = {control._kwarg: value for control, value in zip(controls, values, strict=True)}
        with capture_output(stderr=False) as captured:
            if (result := box.f(**box.kwargs | moved)) is not None:
                display(result)
            show_inline_matplotlib_plots()
        frames.append(as_html(captured, paths))
    described = [
        {"name": control.description, "labels": list(choice), "start": start}
        for control, choice, start in zip(controls, choices, starts, strict=True)
    ]
    target.write_text(json.dumps({"controls": described, "frames": frames}))
