import pytest

from action_annot.evaluation.errors import EvaluationError
from action_annot.evaluation.inputs import read_truth


def test_a_bag_without_truth_is_refused(tmp_path):
    with pytest.raises(EvaluationError, match=r"holds no truth\.jsonl"):
        read_truth(tmp_path)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(EvaluationError, match="No such file"):
        list(read_truth(tmp_path / "absent.jsonl"))


@pytest.mark.parametrize("line", [b"[1, 2]", b'{"stamp_ns": 1', b'{"stamp_ns": 1}', b"\x89MCAP"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "truth.jsonl").write_bytes(b'{"stamp_ns": 0, "objects": []}\n' + line)
    with pytest.raises(EvaluationError, match=r"Line 2 of .* is not a frame set"):
        list(read_truth(tmp_path))
