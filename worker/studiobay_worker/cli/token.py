from contextlib import closing
from typing import Annotated

from typer import Option

from studiobay.base.problems import Refusal
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import has_direct_access, settings


async def token(
    replace: Annotated[bool, Option("--replace", help="Make a new token, and sign every browser out.")] = False,
) -> None:
    """Print the operator's link to the review page. A new token holds at once, on a page that is running too."""
    from studiobay_engine.store.secrets import replace_secret, shared_secret
    from studiobay_worker.storage import open_store
    from studiobay_worker.web.operator_link import OPERATOR_SECRET, last_address, operator_link

    found = settings()
    if not (has_direct_access(found) or found.database_url):
        raise Refusal(
            f"The token is in the workers' store, and no worker has used {found.home}.",
            "Run this where a worker runs, or set their `database_url`.",
        )
    with closing(open_store(found)) as store:
        link = operator_link(
            last_address(found), (replace_secret if replace else shared_secret)(store, OPERATOR_SECRET)
        )
    out.result({"review_page": link})
    out.say(link)
    if replace:
        out.aside("The old link no longer opens the page, and every browser is signed out.")
