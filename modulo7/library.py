"""The public face of Modulo7. What a call does not need, it does not import."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from modulo7.cluster.connection import Connection
from modulo7.cluster.database import Database, NoSuchDatabaseError, database_names
from modulo7.errors import QueryError, UsageError
from modulo7.limits import COPY_THRESHOLD
from modulo7.music import Song
from modulo7.plugins.contracts import Measure
from modulo7.plugins.registry import installed
from modulo7.query_translator import parse_sql, select_body
from modulo7.query_translator.ragas import parse_raga_sql, selects_ragas
from modulo7.query_translator.search_box import parse_search, parse_subject
from modulo7.query_translator.tree import Select
from modulo7.schema import Schema, installed_schema
from modulo7.search.columns import with_columns
from modulo7.search.conditions import Resolver, condition_of, filter_of
from modulo7.search.documents import stored_song
from modulo7.search.results import Results, Stream
from modulo7.search.select import run_select
from modulo7.search.shortlist import checked_limit, without
from modulo7.settings import Settings

if TYPE_CHECKING:
    from modulo7.indexer.report import IndexReport, ReindexReport
    from modulo7.lyrics.facade import Lyrics
    from modulo7.ragas.facade import Ragas
    from modulo7.search.duplicates import Duplicates

AnyPath = str | os.PathLike[str]


class Library:
    """One database of songs.

    Args:
        db: Its name. The default is `$MODULO7_DB`, or else `default_database`.
        url: The cluster. The default is `$MODULO7_URL`, or else a local node that starts when needed.
        **settings: Any other setting, such as `home` or `workers`.
    """

    def __init__(self, db: str | None = None, url: str | None = None, **settings: Any) -> None:
        self.settings = Settings.load(db=db, url=url, **settings)
        self._connection = Connection(self.settings)
        self._database = Database(self._connection, self.settings.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. A local node keeps running."""
        self._connection.close()

    @property
    def database(self) -> Database:
        """The database itself, for front ends that build their own queries."""
        return self._database

    @cached_property
    def ragas(self) -> "Ragas":
        """The catalogue's ragas, and those of this database's compositions."""
        from modulo7.ragas.facade import Ragas

        return Ragas(self._database)

    @cached_property
    def lyrics(self) -> "Lyrics":
        """The meaning, sentiment and genre of this database's lyrics."""
        from modulo7.lyrics.facade import Lyrics

        return Lyrics(self._database)

    def index(
        self,
        paths: AnyPath | Iterable[AnyPath] = (),
        *,
        collection: str | None = None,
        metadata: AnyPath | None = None,
        prune: bool = False,
        dialect: str | None = None,
        part: str | tuple[int, int] | None = None,
    ) -> "IndexReport":
        """Index files and folders, reading only what has changed.

        Args:
            paths: Files, and folders to walk.
            collection: The name that the songs' ids are made from. The default is the folder's.
            metadata: A CSV or TSV catalogue to attach to the database's songs. It needs no paths.
            prune: Remove the songs whose files have been deleted from these folders.
            dialect: How to read sargam, where that is in doubt. Changing it reads those files again.
            part: This indexer's share of the files, such as "2/8" or (2, 8), when several run.
        """
        from modulo7.indexer.catalogue import attach_catalogue
        from modulo7.indexer.catalogue_file import read_catalogue
        from modulo7.indexer.report import IndexReport
        from modulo7.indexer.run import index

        named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        if part is not None and metadata is not None:
            raise UsageError("Attach the catalogue once, without --part, when every part has been indexed.")
        # Read first, so that a bad catalogue is refused before a long run.
        catalogue = None if metadata is None else read_catalogue(metadata)
        only_catalogue = catalogue and not (named or collection or prune)
        report = (
            IndexReport()
            if only_catalogue
            else index(self._database, named, collection, prune, dialect, part)
        )
        if catalogue:
            attach_catalogue(self._database, catalogue, report)
        return report

    def reindex(self) -> "ReindexReport":
        """Work out every feature again from the stored songs. Searching and indexing can go on meanwhile."""
        from modulo7.indexer.reindex import reindex

        return reindex(self._database)

    def remove(
        self, targets: AnyPath | Iterable[AnyPath] = (), *, where: str | None = None, dry_run: bool = False
    ) -> int:
        """Remove songs from the database, and return how many. Their files stay.

        Args:
            targets: Ids, and the paths of files or folders, which need not exist any more.
            where: A SQL condition that the songs must meet.
            dry_run: Only count them.
        """
        from modulo7.indexer.pruning import delete
        from modulo7.indexer.removal import chosen_songs

        named = [targets] if isinstance(targets, str | os.PathLike) else list(targets)
        if not named and not (where or "").strip():
            raise UsageError("Name the ids or paths of the songs to remove, or give a condition.")
        ids = chosen_songs(self._database, named, filter_of(self._database, where))
        return len(ids) if dry_run else delete(self._database.songs, ids)

    def databases(self) -> dict[str, int]:
        """Return the name of each database on the cluster, and how many songs it has."""
        return {
            name: Database(self._connection, name).songs.count() for name in database_names(self._connection)
        }

    def export(
        self, path: AnyPath, *, where: str | None = None, query: str | None = None, force: bool = False
    ) -> int:
        """Write the database as one Avro archive, which `index` restores. Return the number of songs.

        Args:
            path: A file name that ends in `.avro`.
            where: A SQL condition that the songs must meet.
            query: Instead, a whole SQL statement that lists the songs.
            force: Replace the file if it exists.
        """
        from modulo7.exporting.files import is_archive
        from modulo7.indexer.restore import archive, matching, with_ids

        if not is_archive(path):
            raise UsageError("An archive is a file that ends in .avro. For MIDI or MusicXML, name one song.")
        if query is None:
            self._database.state()
            songs = matching(self._database.songs, filter_of(self._database, where))
            return archive(songs, path, force=force, trained=() if where else self._database.trained.all())
        if where is not None:
            raise UsageError("Give a condition or a query, not both.")
        if (stream := self.stream(query)).kind != "songs":
            raise UsageError("An archive needs a query that lists songs, not one that counts them.")
        ids = (hit.id for hit in stream.hits)
        return archive(with_ids(self._parse(query)[0].songs, ids), path, force=force)

    def dashboards(
        self,
        to: str | None = None,
        *,
        kibana: bool = False,
        tenant: str = "global",
        share_credentials: bool = False,
    ) -> list[dict[str, Any]]:
        """Return saved objects for OpenSearch Dashboards, having brought the ragas' index up to date.

        Args:
            to: Also import them into the Dashboards at this URL, in the place of earlier ones.
            kibana: Make data views and saved searches for Kibana instead.
            tenant: The security tenant to import into.
            share_credentials: Send the cluster's credentials even if `to` is on another host.
        """
        from modulo7.cluster.dashboards import Dashboards, saved_objects

        objects = saved_objects(self._database, kibana=kibana)
        self.ragas.store.documents()
        if to is not None:
            server = Dashboards(to, self.settings, kibana=kibana, share_credentials=share_credentials)
            server.import_objects(objects, tenant)
        return objects

    def drop(self) -> None:
        """Delete the whole database. The files that it was made from stay."""
        self._database.drop()

    def schema(self) -> Schema:
        """Return what queries can name. A catalogue's columns are among them if the server is running."""
        return self._database.schema()

    def song(self, song_id: str) -> Song:
        """Return a stored song."""
        return stored_song(self._database, song_id)

    def duplicates(self, *, where: str | None = None, threshold: float = COPY_THRESHOLD) -> "Duplicates":
        """Group copies and near-copies, whatever their format, key, speed and tracks. Nothing is deleted.

        Args:
            where: A SQL condition that the songs must meet.
            threshold: The share of notes that a song must have in common with its group's first.
        """
        from modulo7.search.duplicates import find_duplicates

        return find_duplicates(self._database, filter_of(self._database, where), threshold)

    def _parse(self, query: str, *, start_node: bool = True) -> tuple[Database, Select]:
        if selects_ragas(query):
            select = parse_raga_sql(query)
        else:
            select = with_columns(parse_sql, query, self._database, start_node=start_node)
        if select.database is None or select.database.lower() == self._database.name:
            return self._database, select
        return Database(self._connection, select.database), select

    def stream(self, query: str, *, limit: int | None = None) -> Stream:
        """Run Modulo7 SQL, and fetch the hits only as they are consumed."""
        database, select = self._parse(query)
        if limit is not None and limit >= 0 and (select.limit is None or limit < select.limit):
            select = replace(select, limit=limit)
        try:
            if not select.ragas:
                return run_select(database, select, query)
            from modulo7.ragas.queries import select_ragas
            from modulo7.ragas.store import RagaStore

            if database is self._database:
                return select_ragas(self.ragas.store, select)
            database.state()
            return select_ragas(RagaStore(database), select)
        except NoSuchDatabaseError as error:
            raise QueryError(str(error), query, select.database_span) from None

    def sql(self, query: str, *, limit: int | None = None) -> Results:
        """Run Modulo7 SQL. Without a limit, here or in the query, every hit is returned."""
        stream = self.stream(query, limit=limit)
        return Results(list(islice(stream.hits, limit)), stream.total, reading=stream.reading)

    def translate(self, query: str) -> dict[str, Any]:
        """Return the OpenSearch request for some SQL. Only `similar to` needs a server."""
        database, select = self._parse(query, start_node=False)
        if select.ragas:
            from modulo7.ragas.queries import raga_body

            return raga_body(select)
        return select_body(select, installed_schema(), Resolver(database, query, select))

    def search(
        self, text: str, *, meaning: bool = False, where: str | None = None, limit: int = 10
    ) -> Results:
        """Search titles, composers, file names, lyrics and ragas by words, "phrases" and `field:value`.

        Args:
            text: What was typed in the search box.
            meaning: Rank lyrics by how near they are to the words in meaning, in any language.
            where: A SQL condition that the songs must meet.
            limit: The most hits to return.
        """
        from modulo7.ragas.queries import search
        from modulo7.search.meaning import find_by_meaning

        schema = self._database.schema(start_node=True) if ":" in text else installed_schema()
        limit = checked_limit(limit)
        if meaning:
            subject, filters = parse_subject(text, schema)
            return find_by_meaning(self._database, subject, filter_of(self._database, where, filters), limit)
        if not where:
            return search(self._database, self.ragas.store, text, schema, limit)
        select = Select(where=condition_of(self._database, where, parse_search(text, schema)), limit=limit)
        stream = run_select(self._database, select, where)
        return Results(list(stream.hits), stream.total, reading=stream.reading)

    def melody(
        self,
        tune: AnyPath,
        notation: str | None = None,
        *,
        where: str | None = None,
        limit: int | None = 10,
        exact: bool = False,
        at_start: bool = False,
        in_key: bool = False,
        inverted: bool = False,
        rhythm_only: bool = False,
        every: bool = False,
        dialect: str | None = None,
    ) -> Results:
        """Find a typed or hummed tune in any key and any voice, despite wrong notes.

        Args:
            tune: Notes, such as "C4 D4 E4 C4". Or the `Path` of a hummed or whistled recording, which
                takes only `where`, `limit` and `at_start`; or of a score, whose opening is sought.
            notation: How to read them, where that is in doubt.
            where: A SQL condition that the songs must meet.
            limit: The most hits to return. An exact search takes any number, or None for all.
            exact: Allow no mistakes. The search is then complete, and `total` is the true count.
            at_start: Match only where a voice begins.
            in_key: Match only in the key as typed, in any octave.
            inverted: Seek the tune upside down.
            rhythm_only: Ignore the pitches.
            every: List each song's occurrences in `hit.matches`.
            dialect: The tune is sargam, in this dialect.
        """
        from modulo7.search.melody import MelodyOptions, find_melody

        options = MelodyOptions(exact, at_start, in_key, inverted, rhythm_only, every)
        allowed = filter_of(self._database, where)
        if isinstance(tune, str):
            return find_melody(self._database, tune, notation, allowed, limit, options, dialect)
        from modulo7.search.humming import find_by_file

        return find_by_file(self._database, Path(tune), notation, allowed, limit, options, dialect)

    def similar(
        self,
        to: str | os.PathLike[str] | Song,
        by: str | Measure | None = None,
        *,
        where: str | None = None,
        limit: int = 10,
    ) -> Results:
        """Find the songs most like another.

        Args:
            to: A stored song's id, which is left out of the results; or a `Song`; or the `Path` of
                a file, whose first song is taken.
            by: The measure. The default is `melody`.
            where: A SQL condition that the songs must meet.
            limit: The most hits to return.
        """
        from modulo7.plugins.reading import name_first
        from modulo7.search.similar import find_similar
        from modulo7.songs import read

        measure, limit = installed().measure(by), checked_limit(limit)
        songs = [to] if isinstance(to, Song) else [self.song(to)] if isinstance(to, str) else read(to)
        allowed = filter_of(self._database, where)
        song_id = to if isinstance(to, str) else None
        allowed = without([song_id], allowed) if song_id else allowed
        results = find_similar(self._database, songs[0], measure, allowed, limit, song_id)
        return replace(results, reading=f"{name_first(songs)}, compared by {measure.name}")
