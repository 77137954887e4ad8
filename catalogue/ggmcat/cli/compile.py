"""`ggmcat compile`."""

from ggmcat.cli.options import WorkerCount
from ggmcat.io.output import say


def compile(workers: WorkerCount = None) -> None:
    """Compile every command's code now, so that no first run has to wait for that.

    Example: ggmcat compile --workers 4
    """
    from ggmcat.cli.rehearsal import compile_everything
    from ggmcat.runtime.workers import Workers

    compile_everything(Workers(workers))
    say("Every command's code is compiled, and is kept on disk.")
