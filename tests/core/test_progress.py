import io
import os
import sys

import pytest

from imlib.core.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Cell(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.skipif("TQDM_DISABLE" in os.environ, reason="tqdm is turned off")
@pytest.mark.parametrize(
    ("stdout", "stderr", "drawn"),
    [
        (Cell, Cell, [True, False]),
        (io.StringIO, Terminal, [False, True]),
        (Terminal, io.StringIO, [False, False]),
    ],
)
def test_the_bar_goes_to_a_cell_or_a_terminal_and_never_to_a_pipe(
    stdout, stderr, drawn, monkeypatch
):
    streams = stdout(), stderr()
    monkeypatch.setattr(sys, "stdout", streams[0])
    monkeypatch.setattr(sys, "stderr", streams[1])
    with progress(10) as bar:
        bar.refresh()
    assert ["%|" in stream.getvalue() for stream in streams] == drawn
    assert list(progress("abc", show=False)) == ["a", "b", "c"]
