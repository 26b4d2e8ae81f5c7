"""Move a notebook's controls as a reader would. This runs inside the notebook's kernel."""

from typing import Any

import ipywidgets
from ipywidgets.widgets.widget import _instances


def settings(control: Any) -> list[Any]:
    """Both ends of a slider, or every option of a menu or a check box."""
    if isinstance(control, ipywidgets.FloatLogSlider):
        return [control.base**control.min, control.base**control.max]
    if isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return [control.min, control.max]
    if isinstance(control, ipywidgets.SelectionSlider):
        return [control._options_values[0], control._options_values[-1]]
    if isinstance(control, ipywidgets.Checkbox):
        return [not control.value]
    return list(getattr(control, "_options_values", []))


def move_all() -> None:
    """Take each control in turn through its settings, and then close it."""
    for control in list(_instances.values()):
        if values := settings(control):
            for value in [*values, control.value]:
                control.value = value  # `interact` calls its function again
            control.close()
