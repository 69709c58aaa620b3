"""Python's values as the text of the elements' properties."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

FilePath = str | os.PathLike[str]


def word(text: str) -> str:
    """Text that cannot be taken for more than one name or value."""
    if not re.fullmatch(r"[\w.+-]+", text):
        raise ValueError(f"{text!r} is not a name or a value that a shader can have.")
    return text


def value(given: Any) -> str:
    if isinstance(given, str):
        return word(given)
    plain = np.asarray(given).tolist()
    if isinstance(plain, list):
        return f"<{','.join(map(value, plain))}>"
    return word(str(plain).lower())


def params(values: Mapping[str, Any]) -> str:
    return ",".join(f"{word(name)}={value(given)}" for name, given in values.items())


def bind(roles: Mapping[str, FilePath]) -> str:
    """A path stands for the role `file:`."""
    texts = {
        name: role if isinstance(role, str) else f"file:{os.fspath(role)}"
        for name, role in roles.items()
    }
    return ",".join(word(name) + "=" + text.replace(",", "\\,") for name, text in texts.items())


def numbers(values: Any) -> str:
    return ",".join(map(str, np.ravel(values).tolist()))
