from typing import Annotated

from typer import Option

from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import connected, has_direct_access, settings
from studiobay_worker.cli._serving import until_stopped


async def web(
    host: Annotated[str, Option(help="The address to listen on. By default, only this machine.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8234,
) -> None:
    """Serve the editor and the review page, for the server in TEMPORAL_ADDRESS or for the embedded one."""
    from studiobay_worker.logs import start_logging
    from studiobay_worker.web.server import listen, open_site, reached_at, serving_page

    with listen(host, port) as listener:
        found = reached_at(settings(), listener)
        if not has_direct_access(found):
            out.aside(f"No worker has used {found.home}. Links and videos need the workers' home, or their")
            out.aside("`database_url` and `media_url`.")
        async with connected(found) as studio, serving_page(open_site(found, studio), listener) as link:
            start_logging(found.redactor())
            out.result({"review_page": link})
            out.say(f"Review page  {link}")
            out.say("That link is the operator's: it opens every project. Ctrl-C stops the page.")
            await until_stopped()
