import pytest
import torch

from model.loading import load

# Small matrices gain nothing from threads, and lose much when the cores are shared.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def ko_en():
    return load("ko-en")


@pytest.fixture(scope="session")
def opening(ko_en):
    return ko_en.run("철수는 오늘 피자를 먹었다")
