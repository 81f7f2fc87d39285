"""Opens the store and the media store that the settings name. It loads no more than reading them needs."""

from functools import partial
from typing import TYPE_CHECKING

from studiobay.base.problems import Refusal
from studiobay_activities.channels.folder_location import located
from studiobay_engine.files.folder import MediaFolder
from studiobay_worker.settings import Settings

if TYPE_CHECKING:
    from studiobay_activities.media.bucket import MediaBucket
    from studiobay_engine.store.database import Store


def open_store(settings: Settings) -> "Store":
    from sqlalchemy import URL
    from sqlalchemy.exc import DBAPIError

    from studiobay_engine.store.database import Store
    from studiobay_engine.store.outages import Outage

    in_home = URL.create("sqlite", database=str(settings.home / "studiobay.db"))
    store = Store(settings.database_url or in_home, settings.redactor())
    store.locate = partial(located, settings.channels, settings.home)
    try:
        store.migrate()
    except (Outage, DBAPIError) as error:
        hint = "Check `database_url`." if settings.database_url else f"Check {in_home.database}, and the disk."
        raise Refusal(f"The store cannot be opened: {store.redactor.text(str(error.__cause__))}", hint) from None
    return store


def open_media(settings: Settings) -> "MediaFolder | MediaBucket":
    if settings.media_url is None:
        return MediaFolder(settings.home / "media")
    from studiobay_activities.media.bucket import MediaBucket
    from studiobay_activities.media.own_bucket import OwnBucket

    s3 = OwnBucket(settings.media_url, public_endpoint=settings.s3_public_endpoint)
    return MediaBucket(s3, settings.home / "cache")
