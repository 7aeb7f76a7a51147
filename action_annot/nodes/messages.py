"""Every message class under one name, as `wire` takes them."""

from types import SimpleNamespace

import builtin_interfaces.msg
import geometry_msgs.msg
import sensor_msgs.msg
import std_msgs.msg
import visualization_msgs.msg

import action_annot.msg

_PACKAGES = (
    builtin_interfaces.msg,
    std_msgs.msg,
    geometry_msgs.msg,
    sensor_msgs.msg,
    visualization_msgs.msg,
    action_annot.msg,
)
types = SimpleNamespace(**{name: kind for package in _PACKAGES for name, kind in vars(package).items()})
