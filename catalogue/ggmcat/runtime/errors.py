"""The error that ggmcat raises for a mistake that the user can mend."""


class GgmcatError(ValueError):
    """Its message names the cause and the remedy. Only a choice of commands takes further lines."""
