"""What holds for every request and reply: the limit on a body, the headers, and compression."""

import ipaddress

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagewalk.builds.application import SOURCE_LIMIT
from pagewalk.builds.build import SIZE_LIMIT
from pagewalk.scenario.document import MAX_BYTES, TOO_LARGE

JSON_LIMIT = 64 * 1024
UPLOAD_PATH = "/api/open"
APPS_PATH = "/api/apps"
LESSONS_PATH = "/api/lessons/"
KERNELS_PATH = "/api/kernels"
CHECK_PATH = "/api/scenario/check"
REHEARSE_PATH = "/api/scenario/rehearse"
# The size, and the refusal beyond it. JSON may spell each byte of a source in six.
LARGER_LIMITS = {
    APPS_PATH: (8 * SOURCE_LIMIT, "The body is past the limit of 256 KiB for an application."),
    KERNELS_PATH: (SIZE_LIMIT, "The body is past the limit of 32 MiB for a kernel."),
    **dict.fromkeys([CHECK_PATH, REHEARSE_PATH], (MAX_BYTES, f"{TOO_LARGE}. Split it.")),
}
USUAL_LIMIT = (
    JSON_LIMIT,
    f"The body is past the limit of {JSON_LIMIT // 1024} KiB, and a call line may have 4 KiB. "
    f"Send whole files to {UPLOAD_PATH}.",
)
RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "style-src 'self' 'unsafe-inline'",  # the editor and the components write styles
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'self'",
    ]
)
REPLY_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Middleware:
    """Wraps HTTP requests, and leaves sockets alone."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.handle if scope["type"] == "http" else self.app)(scope, receive, send)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        raise NotImplementedError


class ReplyHeaders(Middleware):
    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in REPLY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self.app(scope, receive, send_with_headers)


class JsonBodies(Middleware):
    """Every body but an upload is small, and is JSON whatever its label, as from `curl -d`."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == UPLOAD_PATH:
            await self.app(scope, receive, send)
            return
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        path = (
            APPS_PATH if scope["path"].startswith(LESSONS_PATH) else scope["path"]
        )  # a lab's code
        limit, refusal = LARGER_LIMITS.get(path, USUAL_LIMIT)
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > limit:
                raise HTTPException(413, refusal)
            return message

        await self.app(scope, receive_within_limit, send)


class CompressionAtADistance(Middleware):
    """Compresses for clients on other hosts. On loopback that takes longer than it saves."""

    def __init__(self, app: ASGIApp) -> None:
        super().__init__(app)
        self._compressing = GZipMiddleware(app, minimum_size=2048, compresslevel=1)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.app if _is_local(scope) else self._compressing)(scope, receive, send)


def _is_local(scope: Scope) -> bool:
    if any(name.startswith("x-forwarded-") for name in Headers(scope=scope)):
        return False
    return not scope.get("client") or ipaddress.ip_address(scope["client"][0]).is_loopback
