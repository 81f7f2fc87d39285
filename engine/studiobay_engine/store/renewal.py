"""Keeps the leases of acts under way from expiring."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy.exc import SQLAlchemyError

from studiobay.acts.calls import Lease
from studiobay_engine.store import leases
from studiobay_engine.store.database import NoProject, Store
from studiobay_engine.store.outages import Outage


class Renewer:
    """In a thread, since a tool that blocks the event loop is still at work."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._leases: dict[object, Lease] = {}
        self._lock = threading.Lock()
        self._is_running = False

    @contextmanager
    def renewing(self, lease: Lease) -> Iterator[None]:
        with self._lock:
            self._leases[token := object()] = lease
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, name="lease renewal", daemon=True).start()
        try:
            yield
        finally:
            del self._leases[token]

    def _run(self) -> None:
        seen: dict[object, Lease] = {}
        while True:
            time.sleep(self._store.lease_s / 5)
            with self._lock:
                earlier, seen = seen, self._leases.copy()
                if not seen:
                    self._is_running = False
                    return
            # A quick act needs none: its commits renew its lease.
            for lease in {seen[token] for token in seen if token in earlier}:
                with suppress(Outage, SQLAlchemyError, NoProject), self._store.writing(lease.project) as tx:
                    leases.renew(tx, lease)
