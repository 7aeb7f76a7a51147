import pytest

from action_annot.annotation.store import Annotation


@pytest.fixture
def copy_of():
    """Another bag with the same content."""

    def copy(bag, path):
        path.mkdir(parents=True)
        for file in bag.iterdir():
            (path / file.name).hardlink_to(file)
        return path

    return copy


@pytest.fixture
def result():
    def read(folder):
        with Annotation(folder) as annotation:
            layers = [[one.to_json() for one in annotation.snapshots(layer)] for layer in ("raw", "final")]
            return layers, annotation.intervals(), annotation.repairs()

    return read
