"""All that an exported page or a notebook's output holds, for a test to search."""

import base64
import gzip
import re
from collections import defaultdict


def unpacked(page):
    held, blocks = [page], defaultdict(list)
    for name, piece in re.findall(rb'type="text/plain" data-block="(\w+)">([^<]*)', page):
        blocks[name].append(base64.b64decode(piece))
    assert blocks
    for name, pieces in blocks.items():
        block = b"".join(pieces)
        if block.startswith(b"\x1f\x8b"):
            block = gzip.decompress(block)
        held.append(_interleaved(block) if name == b"numbers" else block)
    return b"".join(held)


def _interleaved(block):
    """A notebook's output stores the even bytes, and then the odd ones."""
    whole, half = bytearray(len(block)), (len(block) + 1) // 2
    whole[::2], whole[1::2] = block[:half], block[half:]
    return whole
