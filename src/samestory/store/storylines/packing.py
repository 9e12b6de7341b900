"""Profiles as they are stored: without their unused places, and without the frequencies."""

from collections.abc import Sequence

import numpy as np

from samestory.stories.storylines.profiles import DIMENSIONS, PROFILE, TERMS, Profiles

_HEAD = [
    *((name, "<f4") for name in ("first", "last", "middle", "mass")),
    *((name, "<i4") for name in ("stories", "articles")),
    ("terms", "u1"),
    ("vector", "i1", (DIMENSIONS,)),
]
_TERM = np.dtype(
    [
        ("ids", "<u4"),
        ("weights", "<f2"),
        ("counts", "<u2"),
        *((name, "u1") for name in ("names", "unusual", "kinds")),
    ]
)
_PACKED = np.dtype([*_HEAD, ("term", _TERM, (TERMS,))])


def pack(profiles: Profiles) -> list[bytes]:
    packed = np.zeros(len(profiles), _PACKED)
    for name, *_ in _HEAD:
        packed[name] = profiles[name]
    for name in _TERM.names or ():
        packed["term"][name] = (
            profiles[name].clip(max=2**16 - 1) if name == "counts" else profiles[name]
        )
    whole, size = packed.tobytes(), _PACKED.itemsize
    lengths = (size - _TERM.itemsize * (TERMS - profiles["terms"])).tolist()
    return [whole[size * row : size * row + length] for row, length in enumerate(lengths)]


def unpack(records: Sequence[bytes]) -> Profiles:
    packed = np.frombuffer(b"".join(r.ljust(_PACKED.itemsize, b"\0") for r in records), _PACKED)
    profiles = np.zeros(len(packed), PROFILE)
    for name, *_ in _HEAD:
        profiles[name] = packed[name]
    for name in _TERM.names or ():
        profiles[name] = packed["term"][name]
    return profiles
