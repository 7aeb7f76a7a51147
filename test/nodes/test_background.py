from itertools import count

import numpy as np
from scenery import stamp
from tapes import SENSORS, header, image, shot

from action_annot.nodes import background_segmentation
from action_annot.nodes.feed import Feed
from action_annot.nodes.topics import TOPICS
from action_annot.sensors.placement import Placement
from action_annot.sensors.sync import Group


def test_a_covered_sensor_is_named_and_its_background_is_learned_once_it_sees(bench, network, monkeypatch):
    monkeypatch.setattr(background_segmentation, "load_pose_network", lambda _: network)
    bench.add(node := background_segmentation.BackgroundSegmentation("background_segmentation"))
    feed, ticks, answers = Feed(node), count(), []
    feed.begin(Placement(tuple(SENSORS[:2]), True))
    node.create_subscription(TOPICS["foreground"], "foreground", answers.append, 5)
    depths = {one.name: shot(one.depth, 100)[0] for one in SENSORS[:2]}

    def play(shown, until):
        def step():
            node.tick()
            pairs = {name: (image(header(0, ""), depth, "16UC1"), None) for name, depth in shown.items()}
            feed.send(Group(stamp(next(ticks) / 2), pairs))
            return answers and until(answers[-1])

        return bench.until(step)

    play(depths | {"cam2": np.zeros_like(depths["cam2"])}, until=lambda answer: True)
    assert node.problems == ["cam2 sees nothing. Is it covered or dazzled, or its unit wrong?"]
    play(depths, until=lambda answer: answer.origin.sensors == ["cam1", "cam2"])
    assert (answers[-1].points.width, node.problems) == (0, [])
    node.destroy_node()
