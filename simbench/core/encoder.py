"""What an encoder declares, and one bound to its table in a spec."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from simbench.base.errors import SimbenchError, located
from simbench.base.hashing import digest, file_digest
from simbench.core.plugin import Plugin, defaults
from simbench.core.validation import key_path
from simbench.data.stimuli import Medium, Stimuli


@dataclass(frozen=True)
class Outline:
    """What an encoder would make, known without running it.

    parts: the keys of the mapping that it returns, if it makes several blocks.
    revision: names the model's weights. By default, a hash of the files that its options name.
    method: stands for its code in the cache's key. By default its source does, with the packages that it imports.
    options: values that replace the spec's, such as a commit in place of a branch.
    """

    parts: Sequence[str] = ()
    revision: str = ""
    method: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Encoder:
    """`written` is the plugin as the spec gives it. The default encoder has no name."""

    name: str
    written: Plugin

    @property
    def where(self) -> str:
        return key_path("encoders", self.name) if self.name else f"the encoder {self.written.name}"

    @cached_property
    def outline(self) -> Outline:
        with located(self.where):
            outline = self.written.traits.outline
            return outline(self.written.folder, **self.written.options) if outline else Outline()

    @cached_property
    def plugin(self) -> Plugin:
        return replace(self.written, given={**self.written.given, **self.outline.options})

    @cached_property
    def revision(self) -> str:
        files = [] if self.outline.revision else self.plugin.files
        return digest([(file.name, file_digest(file)) for file in files]) if files else self.outline.revision

    @property
    def blocks(self) -> dict[str, str]:
        """The name of each block, and its part of what the plugin returns."""
        return {
            "_".join(filter(None, [self.name, part])) or self.written.name: part for part in self.outline.parts or [""]
        }

    @property
    def table(self) -> dict[str, Any]:
        """What makes the same blocks again, as JSON can hold it. Paths stay relative to the spec."""
        fixed = {key: value for key, value in self.outline.options.items() if not isinstance(value, Path)}
        options = self.written.written() | fixed
        return {"use": options.pop("use"), "options": options, "revision": self.revision}

    def require(self, medium: Medium) -> None:
        takes = self.written.traits.media
        if takes and medium not in takes:
            raise SimbenchError(f"{self.where}: it takes {' or '.join(takes)}, and the items are {medium}.")


def default_encoder(stimuli: Stimuli) -> Encoder | None:
    plugins = list(defaults("encoder", stimuli).values())
    if len(plugins) > 1:
        names = " and ".join(plugin.qualified for plugin in plugins)
        raise SimbenchError(f"{names} are both the default encoder of {stimuli.medium}. Choose one under [encoders].")
    return Encoder("", plugins[0]) if plugins else None
