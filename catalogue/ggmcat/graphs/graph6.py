"""The graph6 and sparse6 formats of nauty, to and from numbers.

Both put six bits in each character, as base64 does, but use the alphabet from `?` to `~`. So
binascii can convert a whole list of graphs in one call.
"""

import binascii
from collections.abc import Iterator, Sequence

from ggmcat.runtime.errors import GgmcatError

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_ALPHABET = bytes(range(63, 127))
_FROM_BASE64 = bytes.maketrans(_BASE64, _ALPHABET)
_TO_BASE64 = bytes.maketrans(_ALPHABET, _BASE64)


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


def decode(texts: Sequence[str]) -> tuple[int, list[int]]:
    """The order and the codes of some graph6 strings of one length and one order."""
    order, body = split(texts[0])
    pairs = pair_count(order)
    padding = 6 * len(body) - pairs
    if not 0 <= padding < 6:
        raise GgmcatError(
            f"it is {'cut short' if padding < 0 else 'too long'}: {order:,} vertices take "
            f"{(pairs + 5) // 6:,} more characters, not {len(body):,}"
        )
    numbers = _numbers(texts)
    if min(numbers) >> pairs + padding != max(numbers) >> pairs + padding:
        raise GgmcatError("the graphs differ in order")
    if padding and any(number % (1 << padding) for number in numbers):
        raise GgmcatError("its last character sets bits past the last pair of vertices")
    mask = (1 << pairs) - 1
    return order, [number >> padding & mask for number in numbers]


def split(text: str) -> tuple[int, str]:
    """The number of vertices that graph6, or sparse6 without its colon, claims; and the rest."""
    _in_alphabet(text)
    start, end = (2, 8) if text[:2] == "~~" else (1, 4) if text[:1] == "~" else (0, 1)
    if len(text) < end:
        raise GgmcatError("it is cut short")
    return _numbers([text[start:end]])[0], text[end:]


def sparse_edges(order: int, body: str) -> Iterator[tuple[int, int]]:
    """The edges in the body of a sparse6 string."""
    bits = f"{_numbers(['@' + body])[0]:b}"[1:]  # @ is 1, which keeps the leading zeros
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


def _numbers(texts: Sequence[str]) -> list[int]:
    """Strings of one length, each as one number."""
    zeros = "?" * (-len(texts[0]) % 4)
    raw = binascii.a2b_base64(_in_alphabet(zeros + zeros.join(texts)).translate(_TO_BASE64))
    width, number = len(raw) // len(texts), int.from_bytes
    return [number(raw[start : start + width]) for start in range(0, len(raw), width)]


def _in_alphabet(text: str) -> bytes:
    raw = text.encode(errors="surrogatepass")
    if foreign := raw.translate(None, _ALPHABET):
        first = foreign.decode(errors="surrogatepass")[0]
        raise GgmcatError(f"it holds {first!r}, which is outside the range ? to ~")
    return raw
