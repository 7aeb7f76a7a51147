import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from action_annot.model.errors import MessageError
from action_annot.wire.images import decode_colour, decode_depth

DEPTH_MM = np.array([[0, 500, 1234], [4000, 7999, 0]], np.uint16)


def raw(pixels, encoding, padding=0, big_endian=False):
    rows = np.pad(np.frombuffer(pixels.tobytes(), np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    size = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    return SimpleNamespace(encoding=encoding, is_bigendian=big_endian, data=rows.ravel(), **size)


def compressed(pixels, layout, header=b"", suffix=".png"):
    return SimpleNamespace(format=layout, data=header + cv2.imencode(suffix, pixels)[1].tobytes())


def inverse_depth(scale=10100.0, offset=-1009.0):
    values = np.where(DEPTH_MM > 0, scale / (DEPTH_MM.clip(1) / 1000) + offset, 0).round().astype(np.uint16)
    return compressed(values, "32FC1; compressedDepth png", struct.pack("<iff", 0, scale, offset))


@pytest.mark.parametrize(
    "message",
    [
        raw(DEPTH_MM, "16UC1"),
        raw(DEPTH_MM, "mono16", padding=6),
        raw(DEPTH_MM.astype(">u2"), "16UC1", big_endian=True),
        raw(np.array([[np.nan, 0.5, 1.234], [4, 7.999, np.inf]], np.float32), "32FC1"),
        compressed(DEPTH_MM, "16UC1; compressedDepth", bytes(12)),
    ],
)
@pytest.mark.parametrize("one_of_many", [True, False])
def test_every_depth_encoding_gives_the_same_millimetres(message, one_of_many):
    assert decode_depth(message, one_of_many=one_of_many).tolist() == DEPTH_MM.tolist()


def test_compressed_float_depth_is_inverse_depth():
    assert decode_depth(inverse_depth()).astype(int) == pytest.approx(DEPTH_MM.astype(int), abs=4)


@pytest.mark.parametrize(
    ("encoding", "pixel"), [("rgb8", (3, 2, 1)), ("bgr8", (1, 2, 3)), ("bgra8", (1, 2, 3, 9))]
)
def test_colour_comes_as_bgr(encoding, pixel):
    assert decode_colour(raw(np.array([[pixel]], np.uint8), encoding, padding=2)).tolist() == [[[1, 2, 3]]]


def test_depth_through_jpeg_is_refused():
    with pytest.raises(MessageError, match="record compressedDepth"):
        decode_depth(compressed(np.zeros((8, 8), np.uint8), "16UC1; jpeg compressed mono8", suffix=".jpg"))


@pytest.mark.parametrize("one_of_many", [True, False])
@pytest.mark.parametrize("length", [0, 20, 60])
def test_cut_off_compressed_depth_is_refused(one_of_many, length):
    message = inverse_depth()
    message.data = message.data[:length]
    with pytest.raises(MessageError, match="damaged"):
        decode_depth(message, one_of_many=one_of_many)


def test_a_short_image_is_refused():
    message = raw(DEPTH_MM, "16UC1")
    message.data = message.data[:-1]
    with pytest.raises(MessageError, match="does not fill a 3x2 image"):
        decode_depth(message)
