"""How long a search for saturation takes under noise."""

import random

import pytest
from ansible_collections.nvmefleet.bench.plugins.module_utils._model.searches import is_plateau


@pytest.mark.parametrize("noise", [0.005, 0.02, 0.1])
def test_a_noisy_plateau_does_not_make_the_search_run_on(noise):
    chance, lengths = random.Random(1), []
    for _search in range(1000):
        iops = [min(depth, 6) * chance.lognormvariate(0, noise) for depth in range(1, 65)]
        lengths.append(next(end for end in range(65) if is_plateau(iops[:end])))
    assert max(lengths) <= 20
    assert sorted(lengths)[500] <= 11
