"""Fitting saved objects to a database, and importing them into OpenSearch Dashboards or Kibana."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from opensearchpy import exceptions
from urllib3 import encode_multipart_formdata

from modulo7.cluster.connection import Connection, Json
from modulo7.cluster.database import Database
from modulo7.errors import ClusterError, UsageError
from modulo7.mappings.dashboards import SavedObjects
from modulo7.mappings.dashboards_objects import as_ndjson
from modulo7.schema import schema_with
from modulo7.settings import Settings

_FAILURES_SHOWN = 5


def saved_objects(database: Database, *, kibana: bool) -> list[Json]:
    """Return a database's saved objects, with charts of the fields that its songs have."""
    schema = schema_with(tuple(database.columns().items()))
    present = {f.name: {"exists": {"field": f.path}} for f in schema.fields if f.type != "vector"}
    answer = database.songs.search({"size": 0, "aggs": {"fields": {"filters": {"filters": present}}}})
    filled = {
        name for name, found in answer["aggregations"]["fields"]["buckets"].items() if found["doc_count"]
    }
    aliases = database.songs.name, database.ragas.documents.name
    return SavedObjects(database.name, *aliases, schema, {"title", *filled}).build(kibana=kibana)


def _settings_for(url: str, cluster: Settings, share_credentials: bool) -> Settings:
    """The cluster's credentials were given for its host, so they go to another only on request."""
    try:
        url = Settings(url=url).url or ""
    except ValueError:
        raise UsageError("The address of Dashboards must look like http://localhost:5601.") from None
    own, theirs = urlsplit(cluster.url or ""), urlsplit(url)
    if not (share_credentials or own.hostname == theirs.hostname):
        return cluster.model_copy(update={"url": url, "user": None, "password": None, "api_key": None})
    if own.username and not theirs.username:
        url = theirs._replace(netloc=f"{own.netloc.rpartition('@')[0]}@{theirs.netloc}").geturl()
    return cluster.model_copy(update={"url": url})


class Dashboards(Connection):
    """A running Dashboards or Kibana, reached under the cluster's rules for TLS. Redirects are refused."""

    def __init__(self, url: str, cluster: Settings, *, kibana: bool, share_credentials: bool) -> None:
        super().__init__(_settings_for(url, cluster, share_credentials))
        self.product = "Kibana" if kibana else "Dashboards"
        self._xsrf = "kbn-xsrf" if kibana else "osd-xsrf"

    def _explain(self, error: exceptions.OpenSearchException) -> ClusterError:
        server = f"{self.product} at {self._address}"
        if isinstance(error, exceptions.ConnectionError):
            return super()._explain(error)
        if isinstance(error, exceptions.AuthenticationException):
            return ClusterError(
                f"{server} wants other credentials. It gets the cluster's only if it is on the same host, "
                "or with --share-credentials."
            )
        if not isinstance(error, exceptions.TransportError):
            return ClusterError(f"The server at {self._address} did not answer as {self.product} does.")
        if int(error.status_code) < 400:
            return ClusterError(f"{server} redirects elsewhere. Give its final address, with any base path.")
        reason = error.info.get("message") if isinstance(error.info, dict) else None
        advice = str(reason)[:300] if reason else f"Is that the address of {self.product}?"
        return ClusterError(f"{server} refused the import (HTTP {error.status_code}). {advice}")

    def import_objects(self, objects: Sequence[Json], tenant: str) -> None:
        """Import saved objects in the place of those with the same ids, and fail unless all arrive."""
        if not re.fullmatch(r"[!-~]([ -~]*[!-~])?", tenant):
            raise UsageError(f"{tenant!r} cannot name a tenant. Use printable ASCII characters.")
        file = ("modulo7.ndjson", as_ndjson(objects), "application/ndjson")
        body, content_type = encode_multipart_formdata({"file": file})
        headers = {"content-type": content_type, self._xsrf: "true", "securitytenant": tenant}
        try:
            with self._connect() as client:
                answer = client.transport.perform_request(
                    "POST", "/api/saved_objects/_import", {"overwrite": "true"}, body, headers=headers
                )
        except exceptions.OpenSearchException as error:
            raise self._explain(error) from error
        if not isinstance(answer, dict) or "success" not in answer:
            raise self._explain(exceptions.SerializationError())
        # Objects that fail still give 200.
        failures, count = answer.get("errors") or [], answer.get("successCount", 0)
        if failures or not answer["success"] or count != len(objects):
            lines = [f"{self.product} imported only {count} of {len(objects)} objects."]
            raise ClusterError("\n  ".join([*lines, *map(_failure, failures[:_FAILURES_SHOWN])]))


def _failure(failed: Json) -> str:
    error = failed.get("error", {})
    return f"{failed.get('type')} {failed.get('id')}: {error.get('message') or error.get('type')}"
