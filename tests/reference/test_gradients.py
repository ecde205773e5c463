from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from inkdigit import ImageClassifier
from inkdigit.reference import backprop, logistic
from inkdigit.reference.outputs import sigmoid_output, softmax_output

LOSSES = {softmax_output: functional.cross_entropy, sigmoid_output: functional.binary_cross_entropy_with_logits}


@pytest.mark.parametrize("output", LOSSES)
@pytest.mark.parametrize("units", [None, "relu", "sigmoid"])
@given(seed=st.integers(0, 999), l2=st.sampled_from([0, 0.3]), count=st.integers(1, 9))
def test_gradients_match_autograd(output, units, seed, l2, count):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(count, 5)), np.eye(3)[random.integers(3, size=count)]
    layers = [random.normal(size=shape) for shape in ([(6, 4), (5, 3)] if units else [(6, 3)])]
    method = partial(backprop.gradients, units=units) if units else logistic.gradients
    ours, _, loss = method(layers, x, y, output, l2)

    weights = [torch.tensor(layer, requires_grad=True) for layer in layers]
    scores = torch.tensor(x) @ weights[0][:-1] + weights[0][-1]
    if units:
        scores = getattr(torch, units)(scores) @ weights[1][:-1] + weights[1][-1]
    expected = LOSSES[output](scores, torch.tensor(y), reduction="sum") / count
    (expected + l2 / 2 * sum(weight[:-1].square().sum() for weight in weights)).backward()
    assert loss == pytest.approx(expected.item())
    for gradient, weight in zip(ours, weights, strict=True):
        np.testing.assert_allclose(gradient, weight.grad, atol=1e-9)


def test_logistic_gd_starts_at_chance_and_falls_at_every_step(mnist):
    losses = [point.loss for point in ImageClassifier("logistic-gd").fit(mnist.x_train, mnist.y_train).history_]
    assert len(losses) == 200
    assert losses[0] == pytest.approx(np.log(10), abs=1e-4)
    assert (np.diff(losses) < 0).all()
