"""`OTHER`, the key under which a monitor reports the rare labels that it has pooled."""

from enum import Enum


class Pooled(Enum):
    OTHER = "OTHER"

    def __repr__(self) -> str:
        return "OTHER"


OTHER = Pooled.OTHER
