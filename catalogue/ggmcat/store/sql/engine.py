"""A SQLAlchemy engine on the catalogue's own connection."""

from collections.abc import Callable
from typing import Any

from duckdb_sqlalchemy import ConnectionWrapper
from sqlalchemy import Engine, NullPool, create_engine, event

from ggmcat.io.duck import Connection, is_interruption
from ggmcat.store.sql.guard import checked_statements


def read_only_engine(cursor: Callable[[], Connection]) -> Engine:
    """Opening the file again would drop its lock on closing, and would lose our settings."""
    engine = create_engine(
        "duckdb://", creator=lambda: ConnectionWrapper(cursor()), poolclass=NullPool
    )

    @event.listens_for(engine, "before_cursor_execute")
    def check(_connection: Any, _cursor: Any, statement: str, *_: Any) -> None:
        with cursor() as parser:
            checked_statements(parser, statement)

    @event.listens_for(engine, "handle_error", retval=True)
    def stop_at_ctrl_c(context: Any) -> BaseException | None:
        if context.connection is None or not is_interruption(context.original_exception):
            return None
        context.connection.connection.interrupt()  # or the rollback would wait for the query
        return KeyboardInterrupt()

    return engine
