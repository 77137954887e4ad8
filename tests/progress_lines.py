"""A process that a busy machine holds up says how far it has come, and a test must allow that."""

import re


def without_progress(stderr):
    text = stderr.decode() if isinstance(stderr, bytes) else stderr
    return re.sub(r"(?m)^.*, after \d+:\d\d:\d\d\n", "", text)
