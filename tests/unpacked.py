"""All that an exported page or a notebook's output holds, for a test to search."""

import base64
import gzip
import re


def unpacked(page):
    held = [page]
    for name, text in re.findall(rb'type="text/plain" id="(\w+)">([^<]*)', page):
        block = base64.b64decode(text)
        if block.startswith(b"\x1f\x8b"):
            block = gzip.decompress(block)
        held.append(_interleaved(block) if name == b"numbers" else block)
    return b"".join(held)


def _interleaved(block):
    """A notebook's output stores the even bytes, and then the odd ones."""
    whole, half = bytearray(len(block)), (len(block) + 1) // 2
    whole[::2], whole[1::2] = block[:half], block[half:]
    return whole
