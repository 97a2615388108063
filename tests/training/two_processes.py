"""`alento` under `torchrun`, which fails unless the processes share out each batch and end with the same weights."""

import sys

import torch
from torch import distributed

from alento.cli import main
from alento.training.trainer import Trainer

take_step = Trainer._step


def checked_step(trainer, step):
    losses = take_step(trainer, step)
    weights = torch.cat([x.detach().ravel() for objective in trainer.objectives for x in objective.tensors.values()])
    shares = [None, None]
    distributed.all_gather_object(shares, (weights, [example.label for example in step.examples]))
    (first, its_labels), (second, other_labels) = shares
    assert torch.equal(first, second), f"the weights of {trainer.name} differ"
    assert len(its_labels) == len(other_labels) == trainer.schedule.batch // 2
    assert trainer.name != "teacher" or its_labels != other_labels
    return losses


Trainer._step = checked_step
sys.exit(main())
