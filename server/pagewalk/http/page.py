"""The built page's files, and what a browser sees in their place when it has no token."""

import mimetypes
from importlib import resources
from string import Template

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pagewalk.guest.assets import ASSETS

PAGE = ASSETS / "web"

PYTHON_WORKER = "assets/python.worker-"
# A worker has the policy of its own file, so the page itself may still not compile WebAssembly.
PYTHON_WORKER_POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'"
)
# The host's own table may lack these, and a browser refuses code of the wrong type.
MEDIA_TYPES = {".woff2": "font/woff2", ".mjs": "text/javascript", ".wasm": "application/wasm"}


class PageFiles(StaticFiles):
    """Answers whatever no route has matched."""

    def __init__(self) -> None:
        super().__init__(directory=PAGE, html=True, check_dir=False)
        for extension, media_type in MEDIA_TYPES.items():
            mimetypes.add_type(media_type, extension)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        elif scope["path"].startswith("/api/") or scope["method"] not in ("GET", "HEAD"):
            raise HTTPException(404)
        elif not (PAGE / "index.html").is_file():
            raise HTTPException(503, "The page has not been built. Run `make build`.")
        else:
            await super().__call__(scope, receive, send)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        named_by_content = path.startswith("assets/")
        response.headers["Cache-Control"] = (
            "private, max-age=31536000, immutable" if named_by_content else "no-cache"
        )
        if path.startswith(PYTHON_WORKER):
            response.headers["Content-Security-Policy"] = PYTHON_WORKER_POLICY
        return response


def sign_in_page(*, after_wrong_token: bool) -> Response:
    template = resources.files(__package__).joinpath("sign_in.html").read_text(encoding="utf-8")
    heading = "That token is not this server's" if after_wrong_token else "pagewalk needs its token"
    return HTMLResponse(
        Template(template).substitute(heading=heading), 401, {"WWW-Authenticate": "Bearer"}
    )
