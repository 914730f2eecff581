"""The manual's Python blocks and the example, run as they stand."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import coinbet


def test_the_blocks_of_the_reference_run_in_order(checkout):
    page = "docs/reference/python.md"
    blocks = re.findall(r"^```python\n(.*?)^```$", (checkout / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    exec(compile("".join(blocks), page, "exec"), {})
    assert len(coinbet.runs()) >= len(blocks) > 0
    coinbet.command("runs", "verify")


def test_the_example_on_the_digits(checkout, monkeypatch):
    example = checkout / "examples/fashion-mnist"
    monkeypatch.syspath_prepend(example)
    monkeypatch.setattr(sys, "argv", ["run.py", "--digits", "--out", "."])
    runpy.run_path(str(example / "run.py"), run_name="__main__")
    coinbet.command("runs", "verify")

    table = coinbet.runs(experiment="table")
    assert set(table.n) == {1541 - 770}  # the half that the prior has not seen
    uppers = table.pivot(index=["loss", "training"], columns="method", values="upper")
    assert uppers.shape == (4, 3)
    assert (uppers["joint-mc"] < uppers["nested-kl"]).all()
    assert (uppers["joint-mc"] < 0.25).all()
    assert (table.held_out < table.upper).all()

    single = coinbet.runs(experiment="single")
    assert len(single) == len(list(Path().glob("*.pt"))) == 2
    assert ((single.held_out < single.upper) & (single.upper < 0.25)).all()

    stages = coinbet.runs(experiment="stages", method="joint-mc").sort_values("stage")
    assert stages.n.tolist() == [1541, 1541 - 385, 1541 - 770]
    total = coinbet.runs(experiment="recursion", params={"stages_by": "joint-mc"}).iloc[0]
    assert (total.upper, total.delta) == pytest.approx((stages.upper @ [0.25, 0.5, 1], 0.035))
    assert total.held_out < total.upper < 1
    for name in ("table", "stages", "recursion"):
        assert "joint-mc" in Path(name + ".tex").read_text("utf-8")
