"""How a dataset's files were read, for `check` to print and `init` to write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar


@dataclass(frozen=True)
class Schema:
    """What a dataset plugin decided about its files.

    judgements, items: each column's role, in words.
    options: the plugin's options that would settle those roles in a spec.
    examples: the first judgements in words, where their constraints do not show them plainly.
    """

    EXAMPLES: ClassVar[int] = 3

    judgements: Mapping[str, str] = field(default_factory=dict)
    items: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    examples: Sequence[str] = ()
