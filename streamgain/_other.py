"""The name of the labels that a monitor pools."""

from enum import Enum


class Pooled(Enum):
    OTHER = "OTHER"

    def __repr__(self) -> str:
        return "OTHER"


OTHER = Pooled.OTHER
