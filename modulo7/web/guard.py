"""Who may ask, and the headers on every answer."""

from dataclasses import dataclass, field
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from modulo7.web.errors import explained, problem

_POLICY = (
    b"default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    b"content-security-policy": _POLICY,
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-cache",
}


def is_loopback(host: str) -> bool:
    """Tell whether a name or address can only mean this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Access:
    """Whom the server answers: those with the token if there is one, else everyone or only this machine."""

    token: str | None = field(default=None, repr=False)
    public: bool = False
    names: tuple[str, ...] = ()

    def answers_to(self, name: str) -> bool:
        """Tell whether a Host header is ours. A web page can point its own name at this machine."""
        if self.token or is_loopback(name) or name.lower() in map(str.lower, self.names):
            return True
        try:
            ip_address(name)
        except ValueError:
            return False
        return self.public


class Guard:
    """Refuses strangers, adds the security headers, and lets no exception out."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._secret = _digest(access.token) if access.token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = False

        async def send_guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = list((_HEADERS | dict(message["headers"])).items())
            await send(message)

        try:
            await (self._refusal(Request(scope)) or self._app)(scope, receive, send_guarded)
        except Exception as error:
            if started:
                raise
            await explained(error, public=self._access.public)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not self._access.answers_to(name):
            return problem(400, "This server does not answer to that name. See `serve --allow-host`.")
        if request.method == "POST" and _is_cross_site(request, host):
            return problem(403, "Another site may not send files to this server.")
        return _without_token(request, self._secret) if self._secret else None


def _is_cross_site(request: Request, host: str) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return request.headers.get("origin", f"//{host}").partition("//")[2] != host


def _without_token(request: Request, secret: str) -> Response | None:
    # Cookies ignore ports, so servers with different tokens need different names.
    cookie = f"modulo7_{_digest(secret)[:8]}"
    if request.method == "GET" and compare_digest(_digest(request.query_params.get("token", "")), secret):
        query = request.url.remove_query_params("token").query
        path = "/" + request.url.path.lstrip("/\\")
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        response.set_cookie(cookie, secret, httponly=True, samesite="lax", secure=request.url.is_secure)
        return response
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    if compare_digest(_digest(bearer), secret) or compare_digest(
        request.cookies.get(cookie, "").encode(), secret.encode()
    ):
        return None
    return problem(401, "This server needs its token. Open /?token=… once, or send it as a Bearer token.")
