"""The error that ggmcat raises for a mistake that the user can mend."""


class GgmcatError(ValueError):
    """Its message is one line, which names the cause and the remedy."""
