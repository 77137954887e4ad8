"""A user's SQL must not write to any file.

A read-only database is not enough: COPY, ATTACH and a few functions write files whatever it is.
"""

import re
from itertools import pairwise

from duckdb import StatementType, token_type, tokenize

from ggmcat.io.duck import Connection
from ggmcat.runtime.errors import GgmcatError

# The last two run SQL that is given as text, which could call the first two.
_WRITERS = ("enable_logging", "enable_profiling", "query", "json_execute_serialized_sql")
_WORD = re.compile(rb'"?(\w+|.)', re.DOTALL)
_READ_ONLY = "A query is read-only"


def checked_statements(connection: Connection, sql: str) -> list[StatementType]:
    """The kinds of statements in some SQL, which can only select or create what is temporary."""
    statements = connection.extract_statements(sql)
    words = [word for word, _ in _words(sql)]
    for word, following in pairwise(words):
        if word in _WRITERS and following == "(":
            raise GgmcatError(f"{_READ_ONLY}, and {word}() could write a file; leave it out.")
    for statement in statements:
        if statement.type == StatementType.EXPLAIN:
            is_allowed = checked_statements(connection, _explained(statement.query))[-1:] == [
                StatementType.SELECT
            ]
        elif statement.type == StatementType.CREATE:
            is_allowed = not _creates_a_secret(words)
        else:
            is_allowed = statement.type == StatementType.SELECT
        if not is_allowed:
            raise not_a_select()
    return [statement.type for statement in statements]


def not_a_select() -> GgmcatError:
    return GgmcatError(f"{_READ_ONLY}: give one SELECT, such as SELECT * FROM graphs LIMIT 5.")


def _words(sql: str) -> list[tuple[str, int]]:
    """The first word or mark of each token, and its place in bytes. Comments are not tokens."""
    raw = sql.encode(errors="replace")
    tokens = tokenize(raw.decode())
    starts = [
        (_WORD.match(raw, start), start) for start, kind in tokens if kind != token_type.comment
    ]
    return [(word[1].decode(errors="replace").lower(), start) for word, start in starts if word]


def _creates_a_secret(words: list[str]) -> bool:
    modifiers = ("or", "replace", "persistent", "temporary")
    return ("create", "secret") in pairwise(word for word in words if word not in modifiers)


def _explained(statement: str) -> str:
    """The statement after EXPLAIN and its options. EXPLAIN ANALYZE runs it."""
    words = _words(statement)[1:]
    if words[0][0] == "(" and words[1][0] in ("analyze", "analyse", "format"):
        words = words[[word for word, _ in words].index(")") + 1 :]
    start = next(start for word, start in words if word not in ("analyze", "analyse"))
    return statement.encode()[start:].decode()
