"""Seeded properties of the decoders."""

import struct
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from tapes import DEPTH_ENCODINGS, cloud, compressed, header, image, packed

from action_annot.model.errors import MessageError
from action_annot.wire.clouds import cloud_axes, cloud_colours
from action_annot.wire.images import decode_colour, decode_depth

HEAD = header(1, "frame")
DEPTHS = arrays(np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 65534))
LOSSLESS = [name for name in DEPTH_ENCODINGS if not name.startswith("float")]
SIZES = st.integers(0, 12) | st.sampled_from([2**16, 2**32 - 1])
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@seeded
@given(DEPTHS)
def test_lossless_encodings_give_back_any_depth(depth_mm):
    for name in LOSSLESS:
        assert (
            decode_depth(DEPTH_ENCODINGS[name](HEAD, depth_mm)[1], one_of_many=True).tolist()
            == depth_mm.tolist()
        )


def test_rvl_is_read_from_the_top_nibble_down():
    # One zero; two readings, +5 (10, as 2 and 1 x 8) and -1; then one zero and no readings.
    payload = bytes(12) + struct.pack("<III", 2, 2, 0x12A11100)
    assert decode_depth(compressed(HEAD, "16UC1; compressedDepth rvl", payload)).tolist() == [[0, 5], [4, 0]]


@seeded
@given(DEPTHS, st.integers(0, 200), st.binary(max_size=6), st.booleans())
def test_damaged_depth_is_refused_or_decoded_and_nothing_else(depth_mm, at, junk, is_cut):
    for name in ("png", "rvl", "float rvl", "plain png"):
        message = DEPTH_ENCODINGS[name](HEAD, depth_mm.clip(0, 9000))[1]
        data = message.data.tobytes()
        place = at % len(data)
        data = data[:place] + junk + (b"" if is_cut else data[place + len(junk) :])
        with suppress(MessageError):
            decoded = decode_depth(compressed(HEAD, message.format, data), one_of_many=True)
            assert (decoded.dtype, decoded.ndim) == (np.uint16, 2)


@seeded
@given(SIZES, SIZES, SIZES, st.sampled_from(["16UC1", "32FC1", "rgb8", "yuv422", "bayer_rggb8", "64FC1"]))
def test_a_raw_image_has_the_stated_size_or_is_refused(height, width, step, encoding):
    message = replace(
        image(HEAD, np.ones((9, 16), np.uint8), encoding), height=height, width=width, step=step
    )
    for decode in (decode_depth, decode_colour):
        with suppress(MessageError):
            assert decode(message).shape[:2] == (height, width)


@seeded
@given(SIZES, SIZES, SIZES | st.just(20), SIZES)
def test_a_cloud_has_the_stated_size_or_is_refused(height, width, point_step, row_step):
    whole = cloud(HEAD, np.ones((4, 5, 3)), np.ones((4, 5, 3)))
    message = replace(whole, height=height, width=width, point_step=point_step, row_step=row_step)
    with suppress(MessageError):
        assert {one.shape for one in (*cloud_axes(message), cloud_colours(message))} == {(height, width)}


@pytest.mark.filterwarnings("ignore:Image size")
def test_a_header_over_the_limit_is_refused_before_anything_is_unpacked():
    png, jpeg = (bytearray(packed(np.zeros((8, 8), np.uint8), suffix)) for suffix in (".png", ".jpg"))
    with pytest.raises(MessageError, match="damaged") as refusal:
        decode_colour(compressed(HEAD, "png", bytes(png[:33] + b"\x7f" + png[34:])))
    assert "chunk is cut off" in str(refusal.value.__cause__)
    png[16:24] = struct.pack(">II", 60000, 60000)
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 10000, 10000)
    for decode, layout, data in (
        (decode_depth, "16UC1; compressedDepth png", bytes(12) + png),
        (decode_depth, "16UC1; compressedDepth rvl", bytes(12) + struct.pack("<II", 8000, 8000)),
        (decode_colour, "jpeg", jpeg),
    ):
        with pytest.raises(MessageError, match="over the limit"):
            decode(compressed(HEAD, layout, bytes(data)))
    with pytest.raises(MessageError, match="20,000,000 points are over the limit"):
        cloud_axes(replace(cloud(HEAD, np.ones((1, 1, 3))), width=20_000_000))
