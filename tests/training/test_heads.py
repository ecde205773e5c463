import pytest
import torch

from inkdigit.recipes.sections import SigmoidHead, SoftmaxHead, SvmHead
from inkdigit.training.heads import head_loss, head_probabilities

SCORES, TARGETS = torch.tensor([[2.0, -0.5, 0.0], [0.5, -3.0, 1.0]]), torch.tensor([0, 2])


def test_the_svm_loss_is_the_published_one_per_image():
    hinges = 0 + 0.5**2 + 1**2 + 1.5**2 + 0 + 0
    loss = head_loss(SvmHead(c=2), SCORES, TARGETS, torch.full((3, 4), 0.5), images=2)
    assert 2 * loss.item() == pytest.approx(12 * 0.25 + 2 * hinges)


@pytest.mark.parametrize("head", [SoftmaxHead(), SigmoidHead(), SvmHead()])
def test_sure_guesses_count_as_labels_and_the_largest_score_wins(head):
    weight = torch.ones(3, 4)
    soft, hard = (head_loss(head, SCORES, targets, weight, 2) for targets in (torch.eye(3)[TARGETS], TARGETS))
    assert soft.item() == pytest.approx(hard.item())
    assert head_probabilities(head, SCORES).argmax(1).tolist() == [0, 2]
    assert head_probabilities(head, SCORES).sum(1).tolist() == pytest.approx([1, 1])
