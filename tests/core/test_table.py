import csv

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
