"""The choices that training a recogniser leaves open. The model's card keeps them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    window_s: float = 3.0
    normalise: bool = True
    joint_removal: bool = True
    noise: bool = True
    time_augmentation: bool = True
    body_augmentation: bool = True
    pretrained: bool = True
    """Whether to start from the shipped model's filters."""
    steps: int | None = None
    """Batches to learn from. By default they grow with the number of examples."""
    seed: int = 0
