"""What our recipes are timed against. Each takes uint8 images and labels, and gives a function that predicts.

`python benchmarks/peers.py MNIST_FOLDER` runs the yardstick as a whole process.
"""

import gzip
import math
import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import nn


def yardstick(images, labels, seed):
    """The fastest public route to 99% on MNIST (tuomaso/train_mnist_fast), written from its description."""
    torch.manual_seed(seed)
    network = nn.Sequential(
        nn.Conv2d(1, 24, 5), nn.MaxPool2d(2), nn.ReLU(),
        nn.Conv2d(24, 32, 3), nn.MaxPool2d(2), nn.ReLU(),
        nn.Flatten(), nn.Linear(800, 256), nn.ReLU(), nn.Linear(256, 10),
    ).to(memory_format=torch.channels_last)  # fmt: skip
    optimiser = torch.optim.Adam(network.parameters(), betas=(0.7, 0.9))
    cycle = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, math.ceil(len(images) / 256), cycle_momentum=False)

    def scores(batch):
        return network(((batch[:, None] / 255 - 0.1307) / 0.3081).contiguous(memory_format=torch.channels_last))

    x, y = torch.tensor(images), torch.tensor(labels).long()
    for batch in torch.randperm(len(x)).split(256):
        optimiser.zero_grad()
        nn.functional.cross_entropy(scores(x[batch]), y[batch]).backward()
        optimiser.step()
        cycle.step()
    return torch.no_grad()(lambda new: torch.cat([*map(scores, torch.tensor(new).split(500))]).argmax(1).numpy())


def plain_convnet(images, labels, seed, steps):
    """The published `convnet`, as a PyTorch tutorial would write it."""
    torch.manual_seed(seed)
    network = nn.Sequential(
        nn.Conv2d(1, 32, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2),
        nn.Conv2d(32, 64, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2),
        nn.Flatten(), nn.Linear(3136, 1024), nn.ReLU(), nn.Dropout(0.5), nn.Linear(1024, 10),
    )  # fmt: skip
    optimiser = torch.optim.Adam(network.parameters(), 1e-4)
    x, y = torch.tensor(images)[:, None] / 255, torch.tensor(labels).long()
    for batch in torch.randint(len(x), (steps, 50)):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(x[batch]), y[batch]).backward()
        optimiser.step()
    network.eval()
    return torch.no_grad()(
        lambda new: torch.cat([*map(network, (torch.tensor(new)[:, None] / 255).split(500))]).argmax(1).numpy()
    )


def logistic_regression(images, labels, seed):
    from sklearn.linear_model import LogisticRegression

    return _on_rows(LogisticRegression(random_state=seed), images, labels)


def mlp_classifier(images, labels, seed):
    from sklearn.neural_network import MLPClassifier

    return _on_rows(MLPClassifier((1024,), max_iter=8, random_state=seed), images, labels)


def _on_rows(model, images, labels):
    def rows(pictures):
        return pictures.reshape(len(pictures), -1) / np.float32(255)  # float32 is scikit-learn's quicker path

    with warnings.catch_warnings(action="ignore"):  # neither converges within its set length
        model.fit(rows(images), labels)
    return lambda new: model.predict(rows(new))


if __name__ == "__main__":

    def idx(name, header):
        return np.frombuffer(gzip.decompress(Path(sys.argv[1], f"{name}-ubyte.gz").read_bytes()), np.uint8)[header:]

    predict = yardstick(idx("train-images-idx3", 16).reshape(-1, 28, 28), idx("train-labels-idx1", 8), 0)
    print(np.mean(predict(idx("t10k-images-idx3", 16).reshape(-1, 28, 28)) == idx("t10k-labels-idx1", 8)))
