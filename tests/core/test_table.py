import csv

import numpy as np
import pytest

from imlib import Table


def test_users_text_stays_text(tmp_path):
    table = Table([{"=name": "=1+1", "note": '<i>a,"b"</i>', "value": -1.5}], caption="<x>")
    table.save("table", tmp_path)
    with open(tmp_path / "table.csv", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=name", "note", "value"],
            ["'=1+1", '<i>a,"b"</i>', "-1.5"],
        ]
    assert "<i>" not in table._repr_html_()
    assert "<x>" not in table._repr_html_()


def test_bold_cells_show_in_text_and_html():
    table = Table([{"p": 0.5}, {"p": -1e-9}], formats=".2f", bold=lambda row, _: row["p"] > 0)
    assert repr(table).splitlines() == ["   p", "0.50*", "0.00"]
    assert table._repr_html_().count("<b>") == 1
    assert table.where(p=0.5).rows == [{"p": 0.5}]


def test_any_names_and_cells(tmp_path):
    table = Table([{5: np.float32(1 / 3), 0.9: np.array(2 / 3), "point": (1, 2)}])
    table.save("table", tmp_path)
    assert (tmp_path / "table.csv").read_text() == '5,0.9,point\n0.33333,0.66667,"(1, 2)"\n'
    assert repr(table).split()[:3] == ["5", "0.9", "point"]
    assert ">0.9</th>" in table._repr_html_()
    assert repr(Table(table.rows, formats=".1f")).split()[3:] == ["0.3", "0.7", "(1,", "2)"]


def test_selecting_among_empty_cells_or_no_rows():
    table = Table([{"a": 1}, {"b": 2}])
    assert table.where(a=1).rows == [{"a": 1}]
    assert table.where(a=3).where(b=2)["a"].size == 0
    with pytest.raises(KeyError, match="column must be one of"):
        table.where(c=1)


def test_columns_are_not_rows():
    with pytest.raises(ValueError, match="one dict for each row"):
        Table({"share": [1, 2]})
