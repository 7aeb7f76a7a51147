"""The refusals of scoring."""

from action_annot.model.errors import ActionAnnotError


class EvaluationError(ActionAnnotError):
    """A result or its truth cannot be read, or the two do not belong together."""
