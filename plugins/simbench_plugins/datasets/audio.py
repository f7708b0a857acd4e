"""A folder of sounds as feature blocks: analysed in parallel, and cached by content."""

import hashlib
from concurrent.futures import as_completed
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

import simbench
from simbench import Array, Block, Frames, SimbenchError
from simbench_plugins.datasets import sound

# The last line cannot be decoded; it is here so that such a file is named instead of passed over.
SUFFIXES = {
    *(".aif", ".aifc", ".aiff", ".au", ".caf", ".flac", ".mp3", ".oga", ".ogg", ".opus", ".w64", ".wav"),
    *(".aac", ".m4a", ".wma"),
}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def audio_blocks(folder: Path) -> tuple[list[str], dict[str, Block | Frames]]:
    """The ids of the sounds in and below `folder` (their paths without suffix, sorted), and their features."""
    files = _sounds(folder)
    analyses = _analyses(list(files.values()))
    whole = {name: Block(np.array([analysis[name] for analysis in analyses]), [name]) for name in sound.WHOLE}
    keys = whole["key"].values.ravel().astype(int)
    frames = {
        name: Frames([analysis[name] for analysis in analyses], columns, keys if name == "chroma" else None)
        for name, columns in sound.FRAMES.items()
    }
    return list(files), {**frames, **whole}


def _sounds(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in relative.parts)
        if path.suffix.lower() in SUFFIXES and not hidden and not path.is_dir():
            name = relative.with_suffix("").as_posix()
            if files.setdefault(name, path) != path:
                raise SimbenchError(f'{files[name]} and {path} would both be the item "{name}". Rename or remove one.')
    if not files:
        raise SimbenchError(f"{folder}: there are no sounds in it (WAV, AIFF, FLAC, Ogg, MP3).")
    return dict(sorted(files.items()))


def _analyses(paths: list[Path]) -> list[dict[str, Array]]:
    simbench.import_extra("librosa", "audio")
    libraries = " ".join(version(name) for name in ("librosa", "soundfile", "soxr"))
    method = hashlib.sha256(Path(sound.__file__).read_bytes() + libraries.encode()).hexdigest()[:16]
    entries = [simbench.cache_folder("audio") / method / f"{_digest(path)}.npz" for path in paths]
    known = {entry: analysis for entry in entries if (analysis := _recall(entry))}
    if new := {entry: path for entry, path in zip(entries, paths, strict=True) if entry not in known}:
        known |= _analyse_all(new)
    return [known[entry] for entry in entries]


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SimbenchError(f"{path}: cannot read it ({error.strerror}).") from error


def _recall(entry: Path) -> dict[str, Array] | None:
    try:
        with entry.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return {name: stored[name] for name in (*sound.FRAMES, *sound.WHOLE)}
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError):
        return None


def _analyse_all(paths: dict[Path, Path]) -> dict[Path, dict[str, Array]]:
    """Fill these cache entries from their sounds. The good ones are kept even if some sounds are broken."""
    import loky
    from rich.console import Console
    from rich.progress import track

    analyses, faults = {}, []
    pool = loky.ProcessPoolExecutor(min(len(paths), loky.cpu_count()), env=ONE_THREAD)
    try:
        jobs = {pool.submit(sound.analyse, path): entry for entry, path in paths.items()}
        console = Console(stderr=True)
        for job in track(as_completed(jobs), "Analysing sounds", len(jobs), console=console, transient=True):
            entry = jobs[job]
            if error := job.exception():
                faults.append(f"{paths[entry]}: cannot analyse it ({error}).")
                continue
            analyses[entry] = job.result()
            with simbench.replacing(entry, durable=False) as partial:
                np.savez(partial, **job.result())
    finally:
        pool.shutdown(kill_workers=True)
    if faults:
        more = f" {len(faults) - 1} more cannot be analysed either." if len(faults) > 1 else ""
        raise SimbenchError(f"{min(faults)} Save it as WAV or FLAC, or move it out of the folder.{more}")
    return analyses
