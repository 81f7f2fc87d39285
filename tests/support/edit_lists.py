"""Gives an MP4 file an edit list."""

import struct

GAP = None


def with_edits(file, edits):
    """`edits` are (start in the recording or GAP, seconds that it plays, speed). The index must come last."""

    def rewritten(boxes):
        made, at = b"", 0
        while at < len(boxes):
            size, kind = struct.unpack_from(">I4s", boxes, at)
            content = boxes[at + 8 : at + size]
            if kind in (b"moov", b"trak", b"edts"):
                if header := {b"moov": b"mvhd", b"trak": b"mdhd"}.get(kind):
                    scales.append(struct.unpack_from(">I", content, content.index(header) + 16)[0])
                content = rewritten(content)
            elif kind == b"elst":
                [delay] = struct.unpack_from(">i", content, len(content) - 8)
                content = struct.pack(">II", 0, len(edits)) + b"".join(
                    struct.pack(
                        ">Iii",
                        round(lasts * scales[0]),
                        -1 if start is GAP else delay + round(start * scales[-1]),
                        round(speed * 65536),
                    )
                    for start, lasts, speed in edits
                )
            made, at = made + struct.pack(">I4s", 8 + len(content), kind) + content, at + size
        return made

    scales = []
    file.write_bytes(rewritten(file.read_bytes()))
    return file
