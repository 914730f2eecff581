from pathlib import Path

import numpy as np
import pytest

import coinbet

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def checkout():
    return CHECKOUT


@pytest.fixture
def brier_file():
    return CHECKOUT / "pkg/datasets/data/breast_cancer_brier.csv"


@pytest.fixture
def losses():
    return np.random.default_rng(1).beta(2, [20, 10, 5], size=(200, 3))


def refusal(function, *arguments, **flags):
    with pytest.raises(coinbet.CoinbetError) as failure:
        function(*arguments, **flags)
    return failure.value
