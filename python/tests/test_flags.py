from pathlib import Path

import numpy as np
import pytest
import torch

from coinbet._flags import spell


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"draw_every": 250, "delta": 1e-9}, ["--draw-every=250", "--delta=1e-09"]),
        ({"bold": True, "raw": False, "kl": None, "seed": 0}, ["--bold", "--seed=0"]),
        ({"header": False, "save": False, "notes": True}, ["--no-header", "--no-save"]),
        ({"range": (-0.5, 1), "grid": np.array([8, 16])}, ["--range[]=-0.5,1", "--grid=8,16"]),
        ({"columns": ["a,b", 'say "c"']}, ['--columns[]="a,b","say ""c"""']),
        ({"params": {"lr": (0.1, 1), "note": "a,b=c"}}, ["--param=lr=[0.1, 1]", "--param=note=a,b=c"]),
        ({"out": [Path("t.tex"), "a,b.csv"]}, ['--out[]=t.tex,"a,b.csv"']),
        ({"kl": torch.tensor(0.1, requires_grad=True)}, ["--kl=0.10000000149011612"]),
        ({"metric": {"error": np.float64(0.25)}, "draws": np.True_}, ["--metric=error=0.25", "--draws"]),
    ],
)
def test_the_rule(flags, words):
    assert spell(flags) == words


def test_a_key_cannot_run_into_its_value():
    with pytest.raises(ValueError, match="cannot hold '='"):
        spell({"params": {"a=b": "c"}})
