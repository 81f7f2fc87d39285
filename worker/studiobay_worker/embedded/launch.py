"""How `temporal server start-dev` is started and made ready."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from studiobay.base.problems import Refusal

LOOPBACK = "127.0.0.1"
RETENTION = timedelta(days=30)
_TIMEOUT_S = 120

_DYNAMIC_CONFIG = {
    # Together these take a step from about 100 ms to about 20.
    "history.transferProcessorMaxPollRPS": "1000",
    "system.enableActivityEagerExecution": "true",
    # One machine has no use for partitions, and a task in the wrong one waits to be forwarded.
    "matching.numTaskqueueReadPartitions": "1",
    "matching.numTaskqueueWritePartitions": "1",
    # A server that lives for seconds must clear its finished tasks, or each start goes through them all again.
    "history.transferProcessorUpdateAckInterval": '"1s"',
    "history.timerProcessorUpdateAckInterval": '"1s"',
    "history.visibilityProcessorUpdateAckInterval": '"1s"',
    # So that the retention and search attributes set on a new server hold for its very first run.
    "system.namespaceCacheRefreshInterval": '"250ms"',
    # A run whose worker has died under it several times in a row is otherwise left for up to ten minutes.
    "history.workflowTaskRetryMaxInterval": '"1s"',
    # Otherwise the server reports to temporal.io.
    "frontend.enableServerVersionCheck": "false",
}
# Without `fullfsync`, a commit on macOS reaches only the drive's cache. Other systems ignore it.
_PRAGMAS = {"journal_mode": "WAL", "synchronous": "FULL", "fullfsync": "ON"}


def command(temporal: Path, database: Path, port: int, ui_port: int | None) -> list[str]:
    return [
        *(str(temporal), "server", "start-dev", "--disable-config-file"),
        *(f"--ip={LOOPBACK}", f"--port={port}", f"--ui-port={ui_port}" if ui_port else "--headless"),
        f"--db-filename={database}",
        *(f"--dynamic-config-value={key}={value}" for key, value in _DYNAMIC_CONFIG.items()),
        *(f"--sqlite-pragma={key}={value}" for key, value in _PRAGMAS.items()),
    ]


def environment() -> dict[str, str]:
    """The user's, less the settings that are meant for some other Temporal server."""
    return {name: value for name, value in os.environ.items() if not name.startswith("TEMPORAL_")}


def free_ports(*wanted: int | None) -> list[int]:
    """Each port as asked for, or any free one for None. Refuses a port that is in use."""
    ports = []
    with ExitStack() as held:
        for port in wanted:
            try:
                ports.append(held.enter_context(socket.create_server((LOOPBACK, port or 0))).getsockname()[1])
            except (OSError, OverflowError) as error:
                raise port_refusal(port, error) from None
    return ports


def port_refusal(port: int | None, error: Exception) -> Refusal:
    reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "There is no such port"
    return Refusal(f"Cannot listen on port {port}: {reason}.", "Stop what is using it, or choose another port.")


async def make_ready(port: int, is_running: Callable[[], bool]) -> bool:
    """Wait until the server answers, and set its retention. False if it ends or hangs first."""
    # Imported here, so that loading them overlaps with the server's start.
    from temporalio.service import RPCError

    deadline = asyncio.get_running_loop().time() + _TIMEOUT_S
    while is_running() and asyncio.get_running_loop().time() < deadline:
        try:
            socket.create_connection((LOOPBACK, port), timeout=1).close()
            await _set_retention(f"{LOOPBACK}:{port}")
        except (OSError, RuntimeError, RPCError):
            await asyncio.sleep(0.01)
        else:
            return True
    return False


async def _set_retention(address: str) -> None:
    from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, UpdateNamespaceRequest
    from temporalio.service import ConnectConfig, ServiceClient

    service = (await ServiceClient.connect(ConnectConfig(target_host=address))).workflow_service
    timeout = timedelta(seconds=10)
    namespace = await service.describe_namespace(DescribeNamespaceRequest(namespace="default"), timeout=timeout)
    if namespace.config.workflow_execution_retention_ttl.ToTimedelta() < RETENTION:
        update = UpdateNamespaceRequest(namespace="default")
        update.config.workflow_execution_retention_ttl.FromTimedelta(RETENTION)
        await service.update_namespace(update, timeout=timeout)
