"""What each kind of reason for a bound means for data, in the terminal and on the pages alike."""

from functools import cache
from pathlib import Path

from ggmcat.runtime.wording import counted
from ggmcat.thresholds.bounds import Reason

_ALIKE = {"colouring": "sample", "complete_bipartite": "bipartite", "catalogue": "zero_diagonal"}


def meanings(reason: Reason, is_lower: bool) -> list[dict[str, str]]:
    """An entry of reasons.toml for each step of a reason, down to the part that decides it."""
    found, step = [], reason.witness
    while step and (bound := step["bound"]) > 1:
        kind = step["argument"]
        if is_lower and kind not in ("clique", "cone", "orientations"):
            kind = "cycle" if bound == 3 else "circuit"
        if entry := _entries().get(_ALIKE.get(kind, kind)):
            enough, few = counted(bound, "sample"), counted(bound - 1, "sample")
            found.append(entry | {"text": entry["text"].format(n=bound, enough=enough, few=few)})
        step = max(step.get("parts", ()), key=lambda part: part["bound"], default=None)
    return found


def in_words(reason: Reason, is_lower: bool) -> str:
    """The reason, what it means for data, and its theorem, as one paragraph."""
    steps = (f"{each['text']} This is {each['theorem']}." for each in meanings(reason, is_lower))
    return " ".join([reason.text, *steps])


@cache
def _entries() -> dict[str, dict[str, str]]:
    import tomllib  # a plain lookup should not wait for it

    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
