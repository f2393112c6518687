"""Every failure of a request as a status and one line."""

import re
from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response

from pagewalk.builds.application import CompileError
from pagewalk.errors import InputError, MachineError, PagewalkError
from pagewalk.http import models
from pagewalk.language.spelling import nearest, printable, quote
from pagewalk.machine.refusals import BusyError, NotFoundError, TooLargeError, TooManyError

STATUS_OF_ERROR: dict[type[PagewalkError], int] = {
    InputError: 400,
    NotFoundError: 404,
    BusyError: 409,
    MachineError: 409,
    TooLargeError: 413,
    TooManyError: 429,
}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": models.Refusal, "description": "Refused; docs/http.md lists the statuses"},
    "5XX": {"model": models.Refusal, "description": "No machine could be started"},
}


def refusal(
    status: int, message: str, line: int | None = None, column: int | None = None
) -> Response:
    return JSONResponse({"message": printable(message), "line": line, "column": column}, status)


def did_you_mean(word: str, known: Iterable[str], otherwise: str) -> str:
    guess = nearest(word, known)
    return f"Did you mean {quote(guess)}?" if guess else otherwise


def explain_failures(app: FastAPI) -> None:
    for kind in (PagewalkError, RequestValidationError, HTTPException, ClientDisconnect, OSError):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(Exception, _admit_bug)


async def _explain(request: Request, error: Exception) -> Response:
    match error:
        case CompileError():
            places = {
                "message": printable(error.message),
                "line": error.line,
                "column": error.column,
            }
            diagnostics = [each._asdict() for each in error.diagnostics]
            return JSONResponse(places | {"output": error.output, "diagnostics": diagnostics}, 400)
        case InputError():
            return refusal(400, error.message, error.line, error.column)
        case MachineError(kind="missing"):
            return refusal(503, error.message)
        case PagewalkError():
            return refusal(STATUS_OF_ERROR.get(type(error), 400), str(error))
        case RequestValidationError():
            return refusal(400, _invalid(error.errors()[0]))
        case HTTPException(status_code=404 | 405):
            response = refusal(
                error.status_code,
                f"There is no route {request.method} {quote(request.scope['path'])}. "
                "See /openapi.json for those that exist.",
            )
            response.headers.update(error.headers or {})
            return response
        case HTTPException(status_code=400):
            return refusal(400, "The body is not valid JSON. Send one object, in UTF-8.")
        case HTTPException():
            return refusal(error.status_code, error.detail)
        case OSError():
            return refusal(
                503,
                f"The server ran out of something: {error.strerror}. "
                "Delete a machine, or make room in the temporary folder.",
            )
        case _:
            return refusal(400, "The request was cut off. Send it again.")


async def _admit_bug(_: Request, error: Exception) -> Response:
    name = type(error).__name__
    return refusal(500, f"pagewalk itself failed ({name}). The server's output has the details.")


def _invalid(problem: dict[str, Any]) -> str:
    """One of pydantic's findings, as a sentence."""
    key = str(problem["loc"][1]) if len(problem["loc"]) > 1 else ""
    match problem["type"]:
        case "json_invalid":
            return f"The body is not valid JSON: {problem['ctx']['error']}. Send one object."
        case "value_error":
            return str(problem["ctx"]["error"])
        case _ if not key:
            return "The body must be a JSON object. See /openapi.json for its keys."
        case "missing":
            return f"{quote(key)} is missing. Add it to the {problem['loc'][0]}."
        case "extra_forbidden":
            requests = models.Request.__subclasses__()
            others = (each for request in requests for each in request.model_fields if each != key)
            return f"Unknown key {quote(key)}. {did_you_mean(key, others, 'Remove it.')}"
        case _:
            requirement = re.sub(
                r"^\w+ should (.*?)(, unable to .*)?$", r"It should \1", problem["msg"]
            )
            return f"{quote(key)} cannot be {quote(str(problem['input']))}. {requirement}."
