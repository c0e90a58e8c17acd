"""Requests to a cluster, with every failure turned into one clear message."""

from functools import cached_property
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote, urlsplit

import orjson
from opensearchpy import JSONSerializer, OpenSearch, exceptions
from urllib3 import Timeout

from modulo7.cluster.node import LocalNode
from modulo7.errors import ClusterError, UsageError
from modulo7.schema import VectorDialect
from modulo7.settings import Settings

Json = dict[str, Any]

_TIMEOUT = Timeout(connect=5, read=300)
_CONNECTIONS = 32


class RefusedError(ClusterError):
    """The cluster answered with an error."""

    def __init__(self, status: int, error: Any) -> None:
        cause: Json = error if isinstance(error, dict) else {"reason": str(error)[:200]}
        cause = next(iter(cause.get("root_cause") or []), cause)
        self.status, self.kind, self.reason = status, str(cause.get("type", "")), str(cause.get("reason", ""))
        self.disk_is_full = "flood-stage" in self.reason or self.kind == "index_create_block_exception"
        self.index_is_gone = self.kind == "index_not_found_exception"
        if self.disk_is_full:
            super().__init__("OpenSearch's disk is full. Free some space, wait a minute, and run this again.")
        else:
            super().__init__(f"OpenSearch refused the request ({self.kind or status}): {self.reason}")


class _FastJson(JSONSerializer):
    def loads(self, s: str) -> Any:
        try:
            return orjson.loads(s)
        except orjson.JSONDecodeError as error:
            raise exceptions.SerializationError(s, error) from error

    def dumps(self, data: Any) -> Any:
        return data if isinstance(data, bytes) else orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def local_node(settings: Settings) -> LocalNode:
    """Return the local node that some settings describe."""
    return LocalNode(settings.home, version=settings.opensearch_version, heap_mb=settings.heap_mb)


class Connection:
    """The cluster at the settings' URL, or else the local node, which starts at the first request."""

    product = "OpenSearch"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._client: OpenSearch | None = None
        self._address = ""

    def _connect(self) -> OpenSearch:
        parts = urlsplit(self.settings.url or local_node(self.settings).start())
        self._address = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
        credentials: Json = {}
        if parts.username:
            credentials["http_auth"] = (unquote(parts.username), unquote(parts.password or ""))
        elif self.settings.url and self.settings.password:
            credentials["http_auth"] = (self.settings.user, self.settings.password.get_secret_value())
        elif self.settings.url and self.settings.api_key:
            credentials["headers"] = {"Authorization": f"ApiKey {self.settings.api_key.get_secret_value()}"}
        exposed = parts.scheme == "http" and not _is_loopback(parts.hostname or "")
        if credentials and exposed and not self.settings.allow_plain_http:
            raise UsageError(
                f"Credentials would travel unencrypted to {self._address}. "
                "Use https, or set MODULO7_ALLOW_PLAIN_HTTP=1 on a network that you trust."
            )
        host = {
            "host": parts.hostname,
            "port": parts.port or (443 if parts.scheme == "https" else 80),
            "url_prefix": parts.path,
            "use_ssl": parts.scheme == "https",
        }
        ca_certs = self.settings.ca_certs and str(self.settings.ca_certs)
        options: Json = {
            "timeout": _TIMEOUT,
            "pool_maxsize": _CONNECTIONS,
            "max_retries": 1,
            "serializer": _FastJson(),
        }
        return OpenSearch([host], verify_certs=True, ca_certs=ca_certs, **options, **credentials)

    def _send(self, method: str, path: str, body: Json | bytes | None, parameters: dict[str, str]) -> Any:
        client = self._client = self._client or self._connect()
        return client.transport.perform_request(method, path, params=parameters, body=body)

    def request(self, method: str, path: str, body: Json | bytes | None = None, **parameters: str) -> Any:
        """Send one request, which must be safe to send twice, and return its answer."""
        try:
            try:
                return self._send(method, path, body, parameters)
            except exceptions.ConnectionError as error:
                if self.settings.url or isinstance(error, exceptions.ConnectionTimeout):
                    raise
                # The local node was stopped since we last used it.
                self.close()
                return self._send(method, path, body, parameters)
        except exceptions.OpenSearchException as error:
            raise self._explain(error) from error

    def _explain(self, error: exceptions.OpenSearchException) -> ClusterError:
        if isinstance(error, exceptions.SSLError):
            return ClusterError(
                f"No trusted TLS connection to {self._address}: {error.error}. "
                "If it has its own certificate authority, name that file in MODULO7_CA_CERTS."
            )
        if isinstance(error, exceptions.ConnectionTimeout):
            return ClusterError(f"{self.product} at {self._address} did not answer in time.")
        if isinstance(error, exceptions.ConnectionError):
            return ClusterError(
                f"Cannot reach {self.product} at {self._address}: {error.error.rpartition(': ')[2]}"
            )
        if isinstance(error, exceptions.AuthenticationException):
            return ClusterError(
                f"OpenSearch at {self._address} did not accept the credentials. "
                "Check MODULO7_USER and MODULO7_PASSWORD, or MODULO7_API_KEY."
            )
        if isinstance(error, exceptions.TransportError) and isinstance(error.info, dict):
            return RefusedError(int(error.status_code), error.info.get("error", error.info))
        status = f" (HTTP {error.status_code})" if isinstance(error, exceptions.TransportError) else ""
        return ClusterError(f"The server at {self._address} did not answer as OpenSearch does{status}.")

    @cached_property
    def is_elasticsearch(self) -> bool:
        """Whether the cluster is Elasticsearch rather than OpenSearch."""
        answer = self.request("GET", "/")
        if not isinstance(answer, dict) or not isinstance(answer.get("version"), dict):
            raise ClusterError(f"The server at {self._address} is neither OpenSearch nor Elasticsearch.")
        # OpenSearch can be set to pose as Elasticsearch 7.10, but keeps its own tagline.
        return "opensearch" not in f"{answer['version'].get('distribution')} {answer.get('tagline')}".lower()

    def vector_dialect(self) -> VectorDialect:
        """Ask the cluster how it finds nearest neighbours."""
        if self.is_elasticsearch:
            return VectorDialect.ELASTICSEARCH
        plugins = {plugin["component"] for plugin in self.request("GET", "/_cat/plugins", format="json")}
        return VectorDialect.KNN_PLUGIN if "opensearch-knn" in plugins else VectorDialect.SCRIPT

    def close(self) -> None:
        """Close the sockets. A later request opens new ones."""
        client, self._client = self._client, None
        if client:
            client.close()
