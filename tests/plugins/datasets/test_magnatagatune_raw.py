"""The official files are constructed here, from simulated values."""

import io
import tomllib
from zipfile import ZipFile

import numpy as np
import pytest

import simbench
from simbench import SimbenchError
from simbench_plugins.datasets.magnatagatune import magnatagatune
from simbench_plugins.datasets.magnatagatune_raw import magnatagatune_raw
from simbench_plugins.datasets.tagatune_files import FILES
from simbench_plugins.datasets.tagatune_tags import UNIONS

CLIPS = range(1, 61)
WITHOUT_XML = 2
ZIP = "mp3_echonest_xml.zip"
RAW_TAGS = [*sorted(set().union(*UNIONS.values())), "lol"]
VOTE_COLUMNS = [f"clip{place}_{what}" for what in ("id", "numvotes", "mp3_path") for place in (1, 2, 3)]


def mp3(clip):
    return f"{clip % 16:x}/band-album-{clip}-0-29.mp3"


def table(*rows):
    return "".join("\t".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows).encode()


def analysis(clip):
    segments = "".join(
        f'<segment start="{start}" duration="1">'
        f"<pitches>{''.join(f'<pitch>{value}</pitch>' for value in pitches)}</pitches>"
        f"<timbre>{''.join(f'<coeff>{value * 100}</coeff>' for value in timbre)}</timbre></segment>"
        for start, (pitches, timbre) in enumerate(np.random.default_rng(clip).random((6, 2, 12)))
    )
    track = f'<track key="{clip % 12}" mode="1" loudness="-9.5" tempo="{100 + clip}" timeSignature="4">'
    return f"<Analysis>{track}<segments>{segments}</segments></track></Analysis>"


def archive(text=analysis):
    file = io.BytesIO()
    with ZipFile(file, "w") as zipped:
        zipped.writestr(f"{mp3(999)}.xml", "never compared, so never read")
        for clip in set(CLIPS) - {WITHOUT_XML}:
            zipped.writestr(f"{mp3(clip)}.xml", text(clip))
    return file.getvalue()


@pytest.fixture
def official(server):
    votes = [[*triple, 0, 1, 5, *map(mp3, triple)] for triple in np.reshape(CLIPS, (-1, 3))]
    tags = [[clip, *(int(clip == 1 and tag == "girl") for tag in RAW_TAGS), mp3(clip)] for clip in CLIPS[:-1]]
    info = [[clip, f"Song {clip}", "Band", f"Album {clip % 4}"] for clip in CLIPS]
    server.publish("comparisons_final.csv", table(VOTE_COLUMNS, *votes))
    server.publish("annotations_final.csv", table(["clip_id", *RAW_TAGS, "mp3_path"], *tags))
    server.publish("clip_info_final.csv", table(["clip_id", "title", "artist", "album"], *info))
    server.publish(ZIP, archive())
    return server


@pytest.fixture
def spec(repository):
    return tomllib.loads((repository / "specs" / "ismir2011-raw.toml").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_the_shipped_spec_runs_and_drops_the_clip_without_xml(official, spec):
    spec["samplings"]["rankings"]["repeats"] = 1
    cube = simbench.run(spec, jobs=1).isel(size=-1)
    assert cube.ranking_accuracy.notnull().all()
    assert (cube.n_constraints.sum("split") == 38).all()
    assert sorted(official.asked) == ["comparisons_final.csv", ZIP]


@pytest.mark.slow
def test_without_dropping_the_clip_without_xml_is_named(official, spec):
    del spec["dataset"]["missing"]
    with pytest.raises(SimbenchError, match=f"{mp3(WITHOUT_XML)}.xml is not in it"):
        simbench.run(spec, jobs=1)


@pytest.mark.slow
def test_44_genres_give_the_papers_148_columns_in_the_unit_interval(official, spec, tmp_path):
    genres = [[f"Album {number % 4}", f"genre {number}"] for number in range(44)]
    (tmp_path / "genres.csv").write_bytes(table(["album", "genres"], *genres))
    (tmp_path / "probe.py").write_text(
        "import numpy, simbench\n"
        "def probe(train, rng):\n"
        "    numpy.save('vectors.npy', train.vectors)\n"
        "    return simbench.WeightedFacets(numpy.ones(len(train.facet_names)))\n"
    )
    spec["dataset"]["genres"] = "genres.csv"
    spec["features"]["all"]["blocks"].append("genres")
    del spec["features"]["pca20"], spec["published"]
    simbench.run(spec | {"algorithms": {"probe": {"use": "probe.py:probe"}}}, jobs=1)
    vectors = np.load("vectors.npy")
    assert (vectors.shape[1], vectors.min(), vectors.max()) == (148, 0, 1)


def test_files_of_unused_blocks_are_not_downloaded(official):
    magnatagatune_raw().block("tags")
    assert official.asked == ["comparisons_final.csv", "annotations_final.csv"]


def test_tags_are_merged_and_a_clip_without_any_is_a_gap(official):
    tags = magnatagatune_raw().block("tags")
    assert np.array(tags.columns)[tags.values[0] == 1].tolist() == ["female", "voice"]
    assert np.isnan(tags.values[-1]).all()
    assert "clip 60 is not in it" in tags.gaps[59]
    assert magnatagatune_raw(merge_tags=False).block("tags").columns == RAW_TAGS


@pytest.mark.parametrize("root", ["<Analysis>", '<Analysis xmlns="urn:analysis">'])
def test_segments_and_track_values_are_read_and_a_clip_without_xml_is_a_gap(official, root):
    official.publish(ZIP, archive(lambda clip: analysis(clip).replace("<Analysis>", root)))
    data = magnatagatune_raw()
    chroma, written = data.block("chroma"), np.random.default_rng(13).random((6, 2, 12))
    np.testing.assert_array_equal(chroma.values[12], written[:, 0])
    np.testing.assert_array_equal(data.block("timbre").values[12], written[:, 1] * 100)
    np.testing.assert_array_equal(data.block("tempo").values[:3, 0], [101, np.nan, 103])
    assert (chroma.keys[:3].tolist(), len(chroma.values[1])) == ([1, -1, 3], 0)
    assert list(chroma.gaps) == [1]
    assert f"{mp3(WITHOUT_XML)}.xml is not in it" in chroma.gaps[1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("track", "song", "0 track elements"),
        ("timeSignature", "meter", "lacks the attribute timeSignature"),
        ("coeff", "value", "a segment has 0 coeff elements"),
        ("segment", "part", "has no segments"),
        ('key="1"', 'key="12"', "its key is 12"),
        ("-9.5", "nan", "not a finite number"),
        ("</Analysis>", "", "ParseError"),
    ],
)
def test_another_xml_layout_is_refused_by_file_and_cause(official, old, new, cause):
    official.publish(ZIP, archive(lambda clip: analysis(clip).replace(old, new)))
    with pytest.raises(SimbenchError, match=f"band-album-1-0-29.mp3.xml.*{cause}"):
        magnatagatune_raw().block("chroma")


@pytest.mark.parametrize(("row", "cause"), [([1, 1, 3, 0, 0, 1], "twice"), ([1, 2, 3, 0, -1, 1], "negative")])
def test_a_bad_row_of_votes_is_refused_by_line(official, tmp_path, row, cause):
    (tmp_path / "votes.csv").write_bytes(table(VOTE_COLUMNS[:6], [1, 2, 3, 0, 0, 1], row))
    with pytest.raises(SimbenchError, match=f"votes.csv, line 3: .*{cause}"):
        magnatagatune_raw(comparisons=tmp_path / "votes.csv")


def test_genres_come_by_album_or_by_clip(official, tmp_path):
    path = tmp_path / "genres.csv"
    path.write_text('album,genres\nAlbum 1,"rock, pop"\nAlbum 2,jazz\nAlbum 2,pop\nOther,world\n')
    genres = magnatagatune_raw(genres=path).block("genres")
    assert genres.columns == ["jazz", "pop", "rock", "world"]
    np.testing.assert_array_equal(genres.values[:3], [[0, 1, 1, 0], [1, 1, 0, 0], [np.nan] * 4])
    assert 'no album "Album 3"' in genres.gaps[2]
    path.write_text("clip_id,genres\n1,rock\n2,jazz\n")
    assert magnatagatune_raw(genres=path).block("genres").values[:2].tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("fault", ["checksum", "broken off"])
def test_a_bad_download_is_refused_and_not_kept(official, fault):
    intact = official.files[ZIP]
    if fault == "checksum":
        official.files[ZIP] = intact + b"changed"
    else:
        official.faults[ZIP] = ["cut"] * 9
    with pytest.raises(
        SimbenchError, match=f"cannot download .*{ZIP}.*{'checksum' if fault == 'checksum' else 'broke off'}"
    ):
        magnatagatune_raw().block("chroma")
    assert [path.name for path in FILES["analyses"].cached.parent.iterdir()] == ["comparisons_final.csv"]
    official.files[ZIP], official.faults = intact, {}
    assert len(magnatagatune_raw().block("chroma")) == len(CLIPS)


@pytest.mark.parametrize("judgements", ["constraints", "rankings"])
def test_the_net_votes_give_the_authors_constraints(public_data, judgements):
    def named(data):
        clips = np.array(data.ids, dtype=int)[data.constraints.triplets]
        return sorted(np.column_stack([clips, data.constraints.weights]).tolist())

    raw = magnatagatune_raw(judgements=judgements, comparisons=public_data / "magnatagatune" / "comparisons_net.csv")
    assert named(raw) == named(magnatagatune(judgements=judgements))


@pytest.mark.slow
def test_merged_tags_equal_the_authors_on_all_clips(public_data, tmp_path):
    authors = magnatagatune()
    votes = [[clip, *(authors.ids[index - back] for back in (1, 2)), 0, 0, 1] for index, clip in enumerate(authors.ids)]
    (tmp_path / "votes.csv").write_bytes(table(VOTE_COLUMNS[:6], *votes))
    raw = magnatagatune_raw(comparisons=tmp_path / "votes.csv")
    assert raw.ids == authors.ids
    np.testing.assert_array_equal(raw.block("tags").values, authors.block("tags").values)
