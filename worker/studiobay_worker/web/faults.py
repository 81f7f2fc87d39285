"""What is shown when a page cannot be. A script gets the same problems as JSON."""

from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException
from temporalio.exceptions import TemporalError

from studiobay.base.problems import Problem, Refusal
from studiobay_engine.store.outages import Outage
from studiobay_worker.web.rendering import page

EXPLAINED = (HTTPException, RequestValidationError, Refusal, Outage, DBAPIError, TemporalError)


def explain(request: Request, fault: Exception) -> Response:
    match fault:
        case HTTPException():
            code, problems = fault.status_code, [Problem(message=fault.detail)]
        case RequestValidationError():
            code, problems = 400, [Problem(message=f"`{it['loc'][-1]}`: {it['msg']}.") for it in fault.errors()]
        case Refusal():
            code, problems = 400, fault.problems
        case Outage() | DBAPIError():
            code, problems = 503, [Problem(message="The store does not answer.", hint="`studiobay doctor` checks it.")]
        case _:
            code, problems = 503, [Problem(message=f"Temporal says: {fault}", hint="`studiobay doctor` checks it.")]
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse({"problems": [problem.model_dump(mode="json") for problem in problems]}, code)
    heading = {400: "That cannot be done", 403: "Not allowed", 504: "No answer yet"}.get(code, HTTPStatus(code).phrase)
    stamp = "" if code >= 500 and request.method == "GET" else None  # It gives way to the page once that can be had.
    return page(request, "problem", code, heading=heading, problems=problems, stamp=stamp)
