"""`Library.lyrics`. What a call does not need, it does not import."""

from modulo7.cluster.database import Database


class Lyrics:
    """The lyrics of one database's songs."""

    def __init__(self, database: Database) -> None:
        self._database = database
