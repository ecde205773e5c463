"""What the last layer's scores mean: each head's loss and probabilities."""

import torch
from torch import Tensor
from torch.nn import functional

from inkdigit.recipes.sections import Head

SVM_SHARPNESS = 3.0  # an SVM has no probabilities; this makes a win by the full margin read as about 0.98


def head_loss(head: Head, scores: Tensor, targets: Tensor, weight: Tensor, images: int) -> Tensor:
    """The mean loss of a batch. `targets` are class indices or (n, classes) probabilities."""
    if head.kind == "softmax":
        return functional.cross_entropy(scores, targets, label_smoothing=head.smoothing)
    wanted = targets if targets.ndim == 2 else functional.one_hot(targets, scores.shape[1]).to(scores.dtype)
    if head.kind == "sigmoid":
        return functional.binary_cross_entropy_with_logits(scores, wanted, reduction="sum") / len(scores)
    hinge = wanted * (1 - scores).relu().square() + (1 - wanted) * (1 + scores).relu().square()
    # w.w + C * (the hinge summed over all training images), divided by their number.
    return weight.square().sum() / images + head.c * hinge.sum() / len(scores)


def head_probabilities(head: Head, scores: Tensor) -> Tensor:
    if head.kind == "sigmoid":
        scores = functional.logsigmoid(scores)
    return torch.softmax(scores * SVM_SHARPNESS if head.kind == "svm" else scores, 1)
