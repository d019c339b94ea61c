"""The text of the packed RTF in an Outlook message."""

import subprocess
import sys

from compressed_rtf import decompress

from envcore.core.data import storable
from envcore.core.errors import TooLargeError
from envcore.formats.inputs.sources import MEGABYTE

MAX_RTF_BYTES = 2 * MEGABYTE
# Its header may understate its size, but it unpacks to at most eight times this.
MAX_PACKED_RTF_BYTES = MEGABYTE
MAX_RTF_SECONDS = 3

# The library's patterns can take hours over a few kilobytes, and only a process can be stopped.
_CONVERSION = """
import sys
from striprtf.striprtf import rtf_to_text
text = rtf_to_text(sys.stdin.buffer.read().decode("latin-1"), errors="replace")
sys.stdout.buffer.write(text.encode("utf-16", "surrogatepass"))
"""


def rtf_text(packed: bytes) -> str | None:
    """None if it is damaged."""
    if len(packed) > MAX_PACKED_RTF_BYTES:
        raise TooLargeError(
            f"Its packed RTF is over the limit of {MAX_PACKED_RTF_BYTES // MEGABYTE} MB."
        )
    try:
        rtf = decompress(packed)
    # The library raises plain Exception.
    except Exception:
        return None
    if len(rtf) > MAX_RTF_BYTES:
        raise TooLargeError(f"Its RTF is over the limit of {MAX_RTF_BYTES // MEGABYTE} MB.")
    command = [sys.executable, "-P", "-c", _CONVERSION]
    try:
        done = subprocess.run(
            command, input=rtf, capture_output=True, timeout=MAX_RTF_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise TooLargeError(
            f"Its RTF takes longer to read than the limit of {MAX_RTF_SECONDS} seconds."
        ) from None
    # RTF spells an emoji as two UTF-16 halves.
    return None if done.returncode else storable(done.stdout.decode("utf-16", "replace")).strip()
