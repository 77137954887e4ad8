"""The graph6 and sparse6 formats of nauty, to and from numbers.

Both put six bits in each character, from `?` to `~`. That is two octal digits, and it is also
base64 in another alphabet, so binascii can convert a whole list of graphs in one call.
"""

import binascii
from collections.abc import Iterator, Sequence

from ggmcat.runtime.errors import GgmcatError

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_ALPHABET = bytes(range(63, 127))
_FROM_BASE64 = bytes.maketrans(_BASE64, _ALPHABET)
_TO_BASE64 = bytes.maketrans(_ALPHABET, _BASE64)
_TO_OCTAL = {character: f"{character - 63:02o}" for character in _ALPHABET}


def pair_count(order: int) -> int:
    return order * (order - 1) // 2


def encode(order: int, codes: Sequence[int]) -> list[str]:
    """The graph6 of some graphs of one order.

    >>> encode(5, [0b1010011001])
    ['Dhc']
    """
    head, head_bits = (order, 6) if order < 63 else (63 << 18 | order, 24)
    bits = head_bits + pair_count(order)
    padding = -bits % 24
    head, width = head << pair_count(order), (bits + padding) // 8
    raw = b"".join([((head | code) << padding).to_bytes(width) for code in codes])
    text = binascii.b2a_base64(raw, newline=False).translate(_FROM_BASE64).decode()
    length = (bits + 5) // 6
    return [text[start : start + length] for start in range(0, len(text), width // 3 * 4)]


def decode_one(text: str) -> tuple[int, int]:
    """The order and the code of a graph6 string.

    >>> decode_one("Dhc") == (5, 0b1010011001)
    True
    """
    order, bits, body = split(text)
    pairs = order * (order - 1) // 2
    padding = bits - pairs
    if not 0 <= padding < 6:
        raise GgmcatError(
            f"it is {'cut short' if padding < 0 else 'too long'}: {order:,} vertices take "
            f"{(pairs + 5) // 6:,} more characters, not {bits // 6:,}"
        )
    if body & (1 << padding) - 1:
        raise GgmcatError("its last character sets bits past the last pair of vertices")
    return order, body >> padding


def decode(texts: Sequence[str]) -> tuple[int, list[int]]:
    """The order and the codes of some graph6 strings of one length and one order."""
    order, code = decode_one(texts[0])
    if len(texts) == 1:
        return order, [code]
    zeros = "?" * (-len(texts[0]) % 4)
    joined = (zeros + zeros.join(texts)).encode(errors="surrogatepass")
    if joined.translate(None, _ALPHABET) or len(joined) != len(texts) * len(zeros + texts[0]):
        raise GgmcatError("they are not all graph6 of one length")
    raw, read = binascii.a2b_base64(joined.translate(_TO_BASE64)), int.from_bytes
    width, pairs = len(raw) // len(texts), pair_count(order)
    numbers = [read(raw[start : start + width]) for start in range(0, len(raw), width)]
    padding, mask = -pairs % 6, (1 << pairs) - 1
    differ_in_order = min(numbers) >> pairs + padding != max(numbers) >> pairs + padding
    if differ_in_order or (padding and any(number % (1 << padding) for number in numbers)):
        raise GgmcatError("they are not all graph6 of one order")
    return order, [number >> padding & mask for number in numbers]


def split(text: str) -> tuple[int, int, int]:
    """The order at the start of graph6 or sparse6, and then the rest: its bits and its value."""
    octal = text.translate(_TO_OCTAL)
    if len(octal) != 2 * len(text):
        foreign = next(character for character in text if ord(character) not in _TO_OCTAL)
        raise GgmcatError(f"it holds {foreign!r}, which is outside the range ? to ~")
    start, end = (0, 2) if text < "~" else (2, 8) if text < "~~" else (4, 16)
    if len(octal) < end:
        raise GgmcatError("it is cut short")
    return int(octal[start:end], 8), 3 * (len(octal) - end), int(octal[end:] or "0", 8)


def sparse_edges(order: int, length: int, body: int) -> Iterator[tuple[int, int]]:
    """The edges of a sparse6 string, from the parts that `split` gives."""
    bits = f"{1 << length | body:b}"[1:]  # the 1 keeps the leading zeros
    step = 1 + (order - 1).bit_length()
    current = 0
    for start in range(0, len(bits) - step + 1, step):
        current += bits[start] == "1"
        other = int("0" + bits[start + 1 : start + step], 2)
        if max(current, other) >= order:
            if len(bits) - start >= 6:  # more than padding
                raise GgmcatError(f"it has an edge past its {order:,} vertices")
            return
        if other > current:
            current = other
        elif other == current:
            raise GgmcatError(f"it has a loop at vertex {current}")
        else:
            yield other, current
