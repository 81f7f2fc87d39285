"""The text of a subtitle file."""

import json
import re
from pathlib import Path

from studiobay.base.problems import Refusal

LARGEST_BYTES = 10_000_000

_LINE_END = re.compile(r"\r\r\n|\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_WHICH_ENCODING = (
    "Save it as UTF-8, or give its `encoding`. Windows writes cp1252 for Western European languages, cp1250 for"
    " Central European, cp1251 for Cyrillic, cp932 for Japanese, gbk or big5 for Chinese and cp949 for Korean."
)


def read_text(file: Path, name: str, encoding: str | None) -> str:
    """Its lines, stripped and with line feeds between them."""
    if file.stat().st_size > LARGEST_BYTES:
        raise Refusal(f"{name} is over {LARGEST_BYTES // 10**6} MB, too large for captions.", "Give a subtitle file.")
    content = file.read_bytes()
    try:
        # Only Unicode's encodings can be told apart for certain. A guess at a code page would publish wrong letters.
        text = content.decode(encoding or json.detect_encoding(content))
    except (LookupError, UnicodeError):
        raise Refusal(f"{name} is not {encoding or 'Unicode'} text.", _WHICH_ENCODING) from None
    return "\n".join(line.strip() for line in _LINE_END.sub("\n", _CONTROL.sub("", text)).split("\n"))
