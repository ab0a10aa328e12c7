import pytest

import loader_graphs


@pytest.mark.parametrize("target", loader_graphs.TARGETS)
def test_the_model_agrees_with_the_real_loader_on_random_graphs(target):
    tally = {}
    assert loader_graphs.disagreements(target, range(60), tally) == []
    assert min(tally[kind] for kind in ("ok", "symbol", "No such file")) > 10
