"""The simulator's refusals."""

from action_annot.model.errors import ActionAnnotError


class SimulationError(ActionAnnotError):
    """The options ask for something that cannot be simulated or written."""
