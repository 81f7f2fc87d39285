"""The keys of a podcast channel's table."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from studiobay.base.model import Input


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#@]+([/?#].*)?", url := url.strip(), re.IGNORECASE):
        raise ValueError("Must be an address such as https://example.com/show, with no password")
    scheme, _, rest = url.partition("://")
    host, path = re.split(r"(?=[/?#]|$)", rest, maxsplit=1)
    return f"{scheme.lower()}://{host.encode('idna').decode()}{quote(path, safe='/%?#&=:@+,;')}"  # Apple wants ASCII.


_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]
_WebAddress = Annotated[str, AfterValidator(_web_address)]


class PodcastOptions(Input):
    title: Annotated[_Text, Field(min_length=1)]
    public_url: _WebAddress
    """Where listeners reach the folder."""
    path: str | None = None
    url: str | None = None
    feed: Annotated[str, Field(pattern=r"^\w[\w.-]{0,99}$")] = "feed.xml"
    format: Literal["mp3", "m4a"] = "mp3"
    description: _Text = ""
    author: _Text = ""
    email: Annotated[_Text, Field(pattern=r"^([^@\s]+@[^@\s]+)?$")] = ""
    cover: str | None = None
    category: Annotated[tuple[str, ...], Field(max_length=10)] = ()
    language: str = "en"
    explicit: bool = False
    link: _WebAddress | None = None
    copyright: _Text = ""

    @field_validator("category", mode="before")
    @classmethod
    def _one_or_several(cls, category: object) -> object:
        return [category] if isinstance(category, str) else category

    @field_validator("language")
    @classmethod
    def _language_code(cls, language: str) -> str:
        if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,8})*", code := language.strip().lower().replace("_", "-")):
            raise ValueError("Must be a code such as `en` or `pt-BR`")
        return code

    @model_validator(mode="after")
    def _one_folder(self) -> Self:
        if self.path and self.url:
            raise ValueError("Give either `path`, for a folder, or `url`, for S3")
        if re.search(r"[?#]", self.public_url):
            raise ValueError("`public_url` is a folder's address, and so has no `?` or `#`")
        return self

    def address(self, name: str) -> str:
        """`public_url` may have been given as the feed's own address."""
        return f"{self.public_url.removesuffix(f'/{quote(self.feed)}').rstrip('/')}/{quote(name)}"
