"""What activities are given to work with. The worker builds it, once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from studiobay.acts.guards import Guard
from studiobay.acts.tool import Toolbox
from studiobay.base.money import Micros
from studiobay.video.templates import Template
from studiobay_activities.approvers import Approvers
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.inventory import MediaInventory
from studiobay_activities.models.access import ModelAccess
from studiobay_activities.review_links import ReviewLinks
from studiobay_activities.store.database import Store
from studiobay_activities.webhook import WebhookSettings


@dataclass(frozen=True, kw_only=True)
class Services:
    store: Store
    media: MediaInventory
    cache: Cache
    cache_bytes: int
    """The size to which collection trims the cache."""
    tools: Toolbox
    guards: Sequence[Guard]
    approvers: Approvers
    review_links: ReviewLinks
    templates: Callable[[str], Template]
    model: ModelAccess
    channels: Sequence[str]
    """Those that the rules allow, for the producer to choose from."""
    auto_approve: Micros | None
    webhook: WebhookSettings | None
    searchable: bool = False
    """Whether the server has our search attributes."""
