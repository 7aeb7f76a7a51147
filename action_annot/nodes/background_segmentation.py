"""The node that removes the background, and teaches, saves and loads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger

from action_annot.annotation.scenes import read_background, sampler, scene_of
from action_annot.model.errors import ActionAnnotError, BackgroundError
from action_annot.model.frames import FrameSet
from action_annot.model.origin import Origin
from action_annot.model.staging import staged
from action_annot.nodes.base import GraphNode
from action_annot.nodes.messages import types
from action_annot.nodes.parameters import declare_path
from action_annot.nodes.scene_message import scene_message
from action_annot.perception.background_file import load_background, save_background
from action_annot.perception.lookout import Lookout
from action_annot.perception.pose_choice import load_pose_network
from action_annot.perception.robot_body import bodies_of
from action_annot.perception.scene import Scene
from action_annot.perception.scene_lesson import SceneLesson
from action_annot.perception.segmentation import Segmenter
from action_annot.sensors.decoding import Decoder
from action_annot.sensors.health import why_blind
from action_annot.sensors.origins import new_epoch
from action_annot.sensors.placement import Placement
from action_annot.sensors.recording import open_recording
from action_annot.sensors.sync import Group
from action_annot.srv import BackgroundFile
from action_annot.wire.basics import origin_fields, origin_from
from action_annot.wire.frames import colours_in, depths_in, points_message, rig_from, rig_message
from action_annot.wire.robots import robot_messages, robots_from


class BackgroundSegmentation(GraphNode):
    """Without a background it answers nothing, since an empty answer would say that the cell is clear."""

    def __init__(self, name: str) -> None:
        super().__init__(name, ["background"])
        self._default_path = declare_path(
            self, "background", "A saved background, an annotation, or an empty bag."
        )
        self._path = self._default_path
        self._network = load_pose_network(self.cell.pose_network)
        bodies_of(self.cell.robots)  # Refuses a bad mesh before the first frame set.
        self._foreground, self._scenes = self.publisher("foreground"), self.publisher("scene")
        self._input_epoch, self._epoch = 0, 0
        self._rig_in: Any = None
        self._placement, self._decoder = Placement((), False), Decoder(())
        self._lesson: SceneLesson | None = None
        self._scene: Scene | None = None
        self._refusal: str | None = None
        self._blindness: dict[str, str | None] = {}
        self._colour_input: Any = None
        self._colours: Any = None
        self.subscribe("frames", self._take, depth=3)
        self.create_service(Trigger, "teach_background", self._teach)
        self.create_service(BackgroundFile, "save_background", self._save)
        self.create_service(BackgroundFile, "load_background", self._load)

    def _take(self, message: Any) -> None:
        origin = origin_from(message)
        if origin.epoch != self._input_epoch:
            self._begin(message, origin)
        # Colour serves only to find people who keep still, so the newest will do.
        colours = colours_in(self._colours) if self._colours else {}
        pairs = {name: (depth, colours.get(name)) for name, depth in depths_in(message).items() if depth}
        with self.answering(origin):
            frame_set = self._decoder.decode(Group(origin.stamp_ns, pairs, robots_from(message)))
            self._study(_with_depth(frame_set), origin)
            if self._scene:
                self._answer(frame_set, origin)
            self._blindness |= {name: why_blind(name, frame_set.frames.get(name)) for name in pairs}
            self._speak()

    def tick(self) -> float:
        """Even receiving the colour images costs, so it listens to them only during a lesson."""
        if self._lesson and not self._colour_input:
            self._colour_input = self.subscribe("colors", partial(setattr, self, "_colours"), depth=1)
        elif self._colour_input and not self._lesson:
            self.destroy_subscription(self._colour_input)
            self._colour_input = self._colours = None
        return super().tick()

    def _begin(self, message: Any, origin: Origin) -> None:
        rig = rig_from(message.rig)
        self._placement = Placement(rig.sensors, rig.floor_known, frame=origin.frame)
        self._decoder = Decoder(rig.sensors)
        self._input_epoch, self._lesson, self._blindness = origin.epoch, None, {}
        if self.bag:
            with open_recording(self.bag, self.cell) as recording:
                sample = sampler(recording)
                self._adopt(scene_of(self._placement, sample, self._path, self.cell, self._network), origin)
        elif self._scene and message.rig == self._rig_in:
            self._adopt(self._scene, origin)
        else:
            self._scene = None
        self._rig_in = message.rig

    def _study(self, frame_set: FrameSet, origin: Origin) -> None:
        """Learns or checks a background while one is wanted, or a sensor has none."""
        lacking = frame_set.frames.keys() - (self._scene.background if self._scene else ())
        if lacking and not self._lesson:
            self._lesson = SceneLesson(self.cell.settings.background)
        # A robot that cannot be told from the cell would be learned, and hide what is behind it.
        can_learn = self._path is not None or self.cell.robots.keys() <= frame_set.robots.keys()
        if not (self._lesson and self._colours and can_learn):
            return
        if self._lesson.step(frame_set, is_check=self._path is not None):
            lesson, self._lesson = self._lesson, None
            seen = lesson.seen(self._placement)
            try:
                self._adopt(scene_of(seen, lesson.sample, self._path, self.cell, self._network), origin)
            except ActionAnnotError as error:
                self._refusal = str(error)

    def _adopt(self, scene: Scene, origin: Origin) -> None:
        self._scene, self._epoch = scene, max(new_epoch(), origin.epoch)
        self._segmenter, self._lookout = Segmenter(scene.rig, scene.background, self.cell), Lookout(scene)
        self._rig, self._refusal = rig_message(types, scene.rig), None
        self._scenes.publish(scene_message(scene, origin_fields(types, origin)["header"], self._epoch))
        self.get_logger().info(
            " ".join([f"The background of {', '.join(scene.background)} is ready.", *scene.notes])
        )

    def _answer(self, frame_set: FrameSet, origin: Origin) -> None:
        foreground = self._lookout.step(frame_set, self._segmenter.step(frame_set, self._lookout.left_out))
        left_out = self._lookout.left_out
        names = [sensor.name for sensor in self._rig.sensors if sensor.name not in left_out]
        used = tuple(name for name in _with_depth(frame_set).frames if name in names)
        fields = origin_fields(types, replace(origin, epoch=self._epoch, sensors=used))
        points = points_message(types, foreground, fields["header"])
        fields["robots"] = robot_messages(types, frame_set.robots)
        self._foreground.publish(types.Foreground(rig=self._rig, points=points, **fields))

    def _speak(self) -> None:
        lack = self._refusal or (None if self._scene else "There is no background yet.")
        left_out = self._lookout.left_out if self._scene else {}
        self.report(list(filter(None, [lack, *self._blindness.values(), *left_out.values()])))

    def _teach(self, _: Any, response: Any) -> Any:
        self._path, self._lesson = None, SceneLesson(self.cell.settings.background)
        response.success = True
        response.message = (
            f"Learning the background from the next {self.cell.settings.background.learn_s:g} s."
        )
        return response

    def _save(self, request: Any, response: Any) -> Any:
        with _responding(response):
            path = self._path_in(request)
            if not self._scene:
                raise BackgroundError("There is no background yet.")
            if path.suffix != ".npz":
                raise BackgroundError(f"A background's name must end in .npz, which {path} does not.")
            if path.exists():
                load_background(path)  # Refuses to replace anything else.
            with staged(path) as draft:
                save_background(draft, self._scene.background)
            response.message = f"Saved {path}."
        return response

    def _load(self, request: Any, response: Any) -> Any:
        with _responding(response):
            path = self._path_in(request)
            read_background(path, self._placement, self.cell, self._network)
            self._path, self._lesson = path, SceneLesson(self.cell.settings.background)
            response.message = (
                f"Read {path}. It is used once it matches the next frames; `status` tells if it does not."
            )
        return response

    def _path_in(self, request: Any) -> Path:
        if not (path := Path(request.path).expanduser() if request.path else self._default_path):
            raise BackgroundError("Give a path: the node has no `background` parameter.")
        return path


def _with_depth(frame_set: FrameSet) -> FrameSet:
    """Without the sensors that are covered, whose cover must not become their background."""
    return replace(frame_set, frames={name: one for name, one in frame_set.frames.items() if one.has_depth})


@contextmanager
def _responding(response: Any) -> Iterator[None]:
    try:
        yield
        response.success = True
    except ActionAnnotError as error:
        response.message = str(error)
