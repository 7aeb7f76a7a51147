"""Refusals: problems that the user can mend. Each message names the cause and the remedy."""

from typing import Any


class ActionAnnotError(Exception):
    """Base of every refusal. The command line prints these without a traceback."""


class BagError(ActionAnnotError):
    """A recording cannot be read, or lacks what the job needs."""


class MessageError(ActionAnnotError):
    """One message holds something that cannot be decoded."""


class CellFileError(ActionAnnotError):
    """A cell file is unreadable or invalid."""


class BackgroundError(ActionAnnotError):
    """A background cannot be read, or does not fit the sensors."""


class WeightsError(ActionAnnotError):
    """A network's weights are missing or damaged."""


class DeviceError(ActionAnnotError):
    """The networks cannot run where they were asked to."""


class StoreError(ActionAnnotError):
    """An annotation cannot be opened or written."""


class EditError(ActionAnnotError):
    """An edit does not fit the annotation."""


class ClipError(ActionAnnotError):
    """A motion clip is unreadable or lacks joints."""


class OutputError(ActionAnnotError):
    """A result cannot be written where it was asked for."""


class GraphError(ActionAnnotError):
    """The ROS graph cannot start, or cannot go on."""


class BatchError(ActionAnnotError):
    """Some of a batch's `outcomes` are failures. The others are done."""

    outcomes: tuple[Any, ...] = ()


class ClusterError(ActionAnnotError):
    """A Dask cluster cannot be used."""


class ExportError(ActionAnnotError):
    """What is to be exported is not there, or is asked for wrongly."""


class CalibrationError(ActionAnnotError):
    """A recording does not show where its sensors stand."""
