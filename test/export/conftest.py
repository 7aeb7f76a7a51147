import pytest
from paper_film import NAME, write_edited, write_film

from action_annot.annotation.store import Annotation


@pytest.fixture(scope="session")
def film(made_once):
    return made_once("film", "film", write_film)


@pytest.fixture(scope="session")
def edited(made_once, film):
    return made_once("edited", NAME, lambda folder: write_edited(folder, film))


@pytest.fixture
def store(edited):
    with Annotation(edited) as annotation:
        yield annotation


@pytest.fixture
def exported(command, edited, tmp_path):
    """Exports `edited`, and checks that nothing lands beside the output."""

    def run(form, name, *options):
        output = tmp_path / "a" / "b" / "c" / name
        outcome = command("export", edited, "--format", form, "-o", output, *options)
        assert outcome.code == 0, outcome.err
        assert all(path in output.parents or path.is_relative_to(output) for path in tmp_path.glob("a/**/*"))
        return output

    return run
