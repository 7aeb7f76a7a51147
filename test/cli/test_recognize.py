import json

import pytest


@pytest.fixture
def recognize(command, shared_data):
    def run(*names, options=()):
        paths = [shared_data / "skeletons" / f"{name}.npz" for name in names]
        outcome = command("recognize", *paths, "--json", *options)
        return [json.loads(line) for line in outcome.out.splitlines()] or outcome.err

    return run


def test_each_clip_gets_a_line_from_the_stage_that_knows_it(recognize):
    lines = recognize("cmu/16_15", "cmu/22_13+23_13", "cmu/62_07")
    assert [line["label"] for line in lines] == ["walk", "hand_over", "hammer"]
    assert lines[0]["clip"].endswith("16_15.npz")
    assert lines[0]["intervals"][0].keys() == {"person", "label", "start_s", "end_s"}


@pytest.mark.parametrize("choices", ["kick,run", "chop, wipe", "clap,poke,depart"])
def test_labels_force_a_choice(recognize, choices):
    (line,) = recognize("cmu/16_15", options=["--labels", choices])
    assert line["label"] in choices.replace(" ", "").split(",")


def test_a_label_that_nothing_gives_is_refused(recognize):
    assert "no label juggle. Choose from" in recognize("cmu/16_15", options=["--labels", "walk,juggle"])


def test_examples_name_a_clip(recognize, shared_data):
    (line,) = recognize("hdm05/mm/grab_high/021", options=["--examples", shared_data / "skeletons/hdm05/bd"])
    assert line["label"] == "grab_high"
