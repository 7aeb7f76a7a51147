"""MCAP, record by record: https://mcap.dev/spec."""

import struct
from collections.abc import Iterator
from io import BytesIO

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel as ChannelRecord
from mcap.records import Schema

from action_annot.sensors.storage.channel import Channel
from action_annot.sensors.storage.scanned import Entry, ScannedFile, unpacked

MAGIC = b"\x89MCAP0\r\n"

_RECORD = struct.Struct("<BQ")
_MESSAGE = struct.Struct("<H4xQ8x")
_CHUNK = struct.Struct("<9x28xI")
_READ = Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE, Opcode.CHUNK


class ScannedMcap(ScannedFile):
    """A block is the records in a chunk, or one record outside any."""

    def _scan(self) -> Iterator[Entry]:
        schemas: dict[int, Schema] = {}
        block = len(MAGIC)
        while (head := _RECORD.unpack(self._bytes(block, _RECORD.size)))[0] != Opcode.DATA_END:
            if not head[0]:
                raise ValueError("the rest was never written")
            data = self._block(block) if head[0] in _READ else b""
            for opcode, start, end in _records(data):
                if opcode == Opcode.MESSAGE:
                    key, log_ns = _MESSAGE.unpack_from(data, start)
                    yield log_ns, key, block, start + _MESSAGE.size, end
                elif opcode == Opcode.SCHEMA:
                    schema = Schema.read(ReadDataStream(BytesIO(data[start:end])))
                    schemas[schema.id] = schema
                elif opcode == Opcode.CHANNEL:
                    own = ChannelRecord.read(ReadDataStream(BytesIO(data[start:end])))
                    if known := schemas.get(own.schema_id):
                        definition = known.data.decode(errors="replace")
                        self._channels[own.id] = Channel(
                            own.topic, known.name, own.message_encoding, definition
                        )
            block += _RECORD.size + head[1]

    def _block(self, block: int) -> bytes:
        opcode, size = _RECORD.unpack(self._bytes(block, _RECORD.size))
        record = self._bytes(block, _RECORD.size + size)
        if opcode != Opcode.CHUNK:
            return record
        name_end = _CHUNK.size + _CHUNK.unpack_from(record)[0]
        return unpacked(record[name_end + 8 :], record[_CHUNK.size : name_end])


def _records(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The opcode, start and end of each that is whole."""
    end = 0
    while (start := end + _RECORD.size) <= len(data):
        opcode, size = _RECORD.unpack_from(data, end)
        if not opcode or (end := start + size) > len(data):
            return
        yield opcode, start, end
