"""What every page works with."""

from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from studiobay.base.media import MediaStore
from studiobay.plans.compiled import CompiledPlan
from studiobay_activities.access.review_links import ReviewLinks
from studiobay_client import StudioBay
from studiobay_engine.store.database import Store
from studiobay_engine.store.secrets import shared_secret
from studiobay_worker.web.operator_link import OPERATOR_SECRET

_PLANS_KEPT = 32


@dataclass(frozen=True)
class Site:
    studio: StudioBay
    media: MediaStore
    links: ReviewLinks
    store: Store
    timeout_s: float = 25
    """How long a page waits for Temporal and a worker."""
    _plans: OrderedDict[str, CompiledPlan] = field(default_factory=OrderedDict)

    @property
    def operator_token(self) -> str:
        """Read from the store each time, which blocks, since a command may replace it at any moment."""
        return shared_secret(self.store, OPERATOR_SECRET)

    async def plan_of(self, run: str) -> CompiledPlan | None:
        """A run's plan never changes, and reading it is a workflow: a live page must not start one every second."""
        plan = self._plans.get(run) or await self.studio.run(run).plan()
        if plan:
            self._plans[run] = plan
            if len(self._plans) > _PLANS_KEPT:
                self._plans.popitem(last=False)
        return plan


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(site_of)]
