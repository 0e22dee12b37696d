"""The one rule for the ids of people and reviewers, and the tidying of all other names.

An id is exact text, as a token's subject is (RFC 7519, section 2). Nothing folds its letter case
or composes its accents, or one account at an identity provider could reach another's data.
"""

import re
import unicodedata

from tendsto.errors import InputError

MAX_ID_CHARACTERS = 256
ONE_LINE = r"^[^\x00-\x1f\x7f]+(?![\s\S])"

_ID = re.compile(rf"[^\x00-\x1f\x7f\ud800-\udfff]{{1,{MAX_ID_CHARACTERS}}}")
_PADDING = re.compile(r"^[\s\u200b\ufeff]+|(?<![\s\u200b\ufeff])[\s\u200b\ufeff]+\Z")


def check_id(text: str) -> None:
    """Refuse what cannot be anyone's id."""
    if not _ID.fullmatch(text):
        raise InputError(f"an id is one line of 1 to {MAX_ID_CHARACTERS} characters")


def check_new_id(text: str) -> None:
    """A new id must also survive a table, in which the spaces around a cell mean nothing."""
    check_id(text)
    if text != unpadded(text):
        raise InputError(f"an id has no space at either end, as {text!a} has")


def unpadded(text: str) -> str:
    """Without the spaces at either end, those of no width included."""
    return _PADDING.sub("", text)


def tidy(name: str) -> str:
    """A name with its accents composed, and without control characters or outer spaces."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\xa0\u200b\ufeff]+", " ", unicodedata.normalize("NFC", name)
    ).strip()
