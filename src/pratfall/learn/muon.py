"""The Muon optimiser (Jordan et al., 2024), which evens out the directions of each matrix's update.

PyTorch's works only in bfloat16. On a processor without that, it takes longer than the rest of a round.
"""

import math
from collections.abc import Sequence

import torch

MOMENTUM, WEIGHT_DECAY = 0.9, 0.01
ITERATIONS = 5  # of the Newton-Schulz polynomial
COEFFICIENTS = (3.4445, -4.775, 2.0315)  # of that polynomial's linear, cubic and quintic terms
LIKE_ADAM = 0.2  # the root mean square of an update, so that one learning rate serves both


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """For matrices that have no more rows than columns."""

    def __init__(self, matrices: Sequence[torch.Tensor], precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self._precision = precision

    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            update = orthogonalised(matrix.grad.lerp(momentum, MOMENTUM).to(self._precision))
            matrix.data.mul_(1 - group["lr"] * WEIGHT_DECAY)
            matrix.data.sub_(update, alpha=group["lr"] * LIKE_ADAM * math.sqrt(matrix.shape[1]))


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """With the same singular vectors, and singular values near 1."""
    (linear, cubic, quintic), matrix = COEFFICIENTS, matrix / (matrix.norm() + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
