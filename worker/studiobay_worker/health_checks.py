"""What `studiobay doctor` looks at. Each check says what it found, or refuses with what to do. None costs money."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing
from pathlib import Path

from studiobay.base.model import Model
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import counted, one_line
from studiobay.messages.requests import MEDIA_TASK_QUEUE, TASK_QUEUE
from studiobay_engine.store.outages import Outage
from studiobay_worker.programs import installed
from studiobay_worker.settings import Settings

Check = Callable[[], Awaitable[str]]

_TIMEOUT_S = 60


class Finding(Model):
    name: str
    ready: bool
    detail: str = ""
    problems: tuple[Problem, ...] = ()


async def examine(settings: Settings, name: str, check: Check) -> Finding:
    redactor = settings.redactor()
    try:
        return Finding(name=name, ready=True, detail=redactor.text(await asyncio.wait_for(check(), _TIMEOUT_S)))
    except Refusal as refusal:
        problems = refusal.problems
    except TimeoutError:
        problems = [Problem(message=f"No answer came in {_TIMEOUT_S} s.", hint="Check this machine's network.")]
    except Outage as outage:
        problems = [Problem(message=str(outage), hint="Runs wait until it is back.")]
    except OSError as error:
        problems = [Problem(message=f"{error}.")]
    return Finding(name=name, ready=False, problems=tuple(Problem(**redactor.data(dict(it))) for it in problems))


async def embedded(settings: Settings) -> str:
    from studiobay_worker.embedded.server import embedded_server

    if installed("temporal") is None:
        return "embedded; the first run fetches it from conda-forge"
    async with embedded_server(settings.home) as server:
        return f"embedded, in {settings.home}" + (f"; `studiobay dev` is up at {server.address}" * server.has_dev)


async def server() -> str:
    from temporalio.api.enums.v1 import TaskQueueType
    from temporalio.api.taskqueue.v1 import TaskQueue
    from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
    from temporalio.service import RPCError

    from studiobay_worker.connection import connect

    client, served = await connect(None), []
    where = f"{client.service_client.config.target_host}, namespace {client.namespace}"
    for queue in TASK_QUEUE, MEDIA_TASK_QUEUE:
        question = DescribeTaskQueueRequest(
            namespace=client.namespace,
            task_queue=TaskQueue(name=queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        try:
            pollers = (await client.workflow_service.describe_task_queue(question)).pollers
        except RPCError as error:
            raise Refusal(f"{where}: {error.message}", "Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY.") from None
        if not pollers:
            raise Refusal(f"{where}: no worker serves the task queue `{queue}`.", "Start one: `studiobay worker`.")
        served.append(f"{counted(len(pollers), 'worker')} on {queue}")
    return f"{where}; seen lately: {', '.join(served)}"


async def store(settings: Settings) -> str:
    from sqlalchemy import make_url

    from studiobay_engine.store.database import FORMAT, project_names
    from studiobay_worker.storage import open_store

    def look() -> int:
        with closing(open_store(settings)) as opened, opened.transaction() as db:
            return len(project_names(db))

    projects = await asyncio.to_thread(look)
    url = settings.database_url and make_url(settings.database_url).set(query={})
    return f"{url or settings.home / 'studiobay.db'}, format {FORMAT}, {counted(projects, 'project')}"


async def media(settings: Settings) -> str:
    from studiobay_activities.transfer.s3 import S3Folder, is_s3
    from studiobay_worker.storage import open_media

    where = await open_media(settings).probe()
    for root in filter(is_s3, settings.media_roots):
        await S3Folder(root).probe(write=False)
    return where


async def ffmpeg() -> str:
    from studiobay_activities.media.ffmpeg import Ffmpeg, FfmpegFailed

    if (program := installed("ffmpeg")) is None:
        return "PATH has no 5.1 or newer with libx264; the first run fetches one from conda-forge"
    runner = Ffmpeg(lambda: program, cores=1)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "trial.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\na\n")
        sources = ("-f", "lavfi", "-i", "color,subtitles=trial.srt", "-f", "lavfi", "-i", "sine")
        try:
            await runner.run([*sources, "-t", "0.1", "-c:v", "libx264", "-c:a", "aac", "trial.mp4"], cwd=Path(folder))
        except FfmpegFailed as failure:
            hint = "Use a build with libx264 and libass, such as Debian's or conda-forge's."
            raise Refusal(f"{program} cannot make a video with text: {one_line(str(failure))}", hint) from None
    return f"{program}, version {(await runner.build()).split()[2]}"


async def style(settings: Settings) -> str:
    from studiobay_worker.storage import open_media
    from studiobay_worker.wiring import cache_of, ffmpeg_of, show_style_of

    files = open_media(settings)
    if show := show_style_of(settings, files, ffmpeg_of(settings), cache_of(settings, files)):
        await asyncio.to_thread(show.check)
    return "its typeface and files are there"


async def language_model(settings: Settings) -> str:
    from studiobay.acts.authority import Authority
    from studiobay_activities.models.access import ModelAccess
    from studiobay_activities.transfer.http import http_status

    if settings.model is None or not settings.model.name:
        return "none is set; only agents need one"
    model = settings.model
    provider = ModelAccess(model, settings.home / "studiobay.toml").provider_for("worker", Authority())
    priced = "" if provider.is_priced else "; it has no price, so a run with a budget is refused"
    if model.base_url is None:
        return f"{model.name}; its key is set, and was not tried{priced}"
    headers = {"Authorization": f"Bearer {model.api_key.get_secret_value()}"} if model.api_key else {}
    try:
        status = await asyncio.to_thread(
            http_status, "GET", f"{model.base_url.rstrip('/')}/models", headers, timeout_s=10
        )
    except ConnectionError:
        raise Refusal(f"{model.base_url} cannot be reached.", "Check that the model's server is up.") from None
    if status in (401, 403):
        raise Refusal(f"{model.base_url} refuses the key ({status}).", "Check `api_key` under `[model]`.")
    return f"{model.name} at {model.base_url}{priced}"


async def speech(settings: Settings) -> str:
    from studiobay_activities.speech.voices import Voices
    from studiobay_activities.speech.whisper import Whisper

    for name in settings.voices:
        Voices(settings.voices, settings.home).named(name).check()
    try:
        Whisper(settings.speech, settings.home).check()
    except Refusal:
        if "speech" in settings.model_fields_set:
            raise
        return "not installed; only transcribing and Piper's voices need the `speech` extra"
    return ", ".join([f"Whisper {settings.speech.model}", *(f"voice {name}" for name in settings.voices)])


async def search(settings: Settings) -> str:
    from studiobay_activities.speech.search.model import SearchModel

    model = SearchModel(settings.search, settings.home, cores=1)
    try:
        model.check()
    except Refusal as refusal:
        if settings.search.meaning and "search" in settings.model_fields_set:
            raise
        return f"by words alone. {refusal}"
    if model.files() is None:
        return f"by meaning, once the first search has fetched {settings.search.model} from the model hub"
    await model.encoder()
    return f"by meaning, with {settings.search.model}"


def channels(settings: Settings) -> Iterator[tuple[str, Check]]:
    from studiobay_worker.plugins import load_plugins
    from studiobay_worker.wiring import channels_of

    return ((name, channel.probe) for name, channel in channels_of(settings, load_plugins(settings)).items())
