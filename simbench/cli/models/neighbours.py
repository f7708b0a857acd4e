"""`simbench neighbours MODEL ITEM`."""

import sys
from pathlib import Path
from typing import Literal, cast

from simbench.base.errors import SimbenchError
from simbench.base.terminal import Guarded


def neighbours(
    model: Path,
    item: str | None = None,
    /,
    *,
    text: str | None = None,
    among: Path | None = None,
    count: int = 10,
    format: Literal["table", "csv", "markdown", "latex", "m3u"] = "table",
    code: Path | None = None,
) -> None:
    """List the items most similar to one, with their labels and the facets that make up each distance.

    Parameters
    ----------
    model
        A file that `simbench fit` wrote.
    item
        The id of one of its items or, if the model has encoders, a new sound, picture or text file.
    text
        A new text, in place of the item.
    among
        A folder of sounds, pictures or text files to search, in place of the model's own items.
    count
        How many to list.
    format
        csv has every facet's share; the others name the three largest. m3u is a playlist of the files.
    code
        The spec's folder, if the model uses plugins from files there. They are run.
    """
    from simbench.data.stimuli import Stimuli
    from simbench.models.model import load_model
    from simbench.report.text import render

    if (item is None) == (text is None):
        raise SimbenchError("give one of the two: an item's id or a file, or --text.")
    loaded = load_model(model, code)
    if format == "m3u" and not among and not any(loaded.encoders.files):
        raise SimbenchError(f"{model}: a playlist needs files, and this model was not fitted on a folder of them.")
    table = loaded.neighbours(item if text is None else Stimuli("texts", [text]), count, among)
    if format == "m3u":
        files = table.iloc[:, 0] if among else dict(zip(loaded.ids, loaded.encoders.files, strict=True))
        found = {name: files[name] for name in table.index if files[name]}
        if gone := [file for file in found.values() if not Path(file).is_file()]:
            raise SimbenchError(f"{gone[0]} is no longer there. Name the folder where it is now with --among.")
        playlist = _playlist(found)
        cast(Guarded, sys.stdout).write_utf8(playlist)
        return
    table = table.reset_index(allow_duplicates=True)
    labels = 2 if among else 1 + len(loaded.labels)
    if format != "csv":
        shares, distances = table.iloc[:, labels + 1 :], table.iloc[:, labels]
        table = table.iloc[:, :labels].copy()
        table.insert(labels, "distance", distances.map("{:.4g}".format), allow_duplicates=True)
        largest = [
            ", ".join(f"{name.removeprefix('share ')} {share:.0%}" for name, share in row.nlargest(3).items() if share)
            for _, row in shares.iterrows()
        ]
        table.insert(labels + 1, "largest shares of the distance", largest)
        labels += 2
    print(render(table, format, labels))


def _playlist(files: dict[str, str]) -> str:
    """A path that one line cannot hold is written as a URL."""
    lines = ["#EXTM3U"]
    for name, file in files.items():
        title = "".join(character if character.isprintable() else " " for character in name)
        lines += [f"#EXTINF:-1,{title}", file if file.isprintable() else Path(file).absolute().as_uri()]
    return "\n".join([*lines, ""])
