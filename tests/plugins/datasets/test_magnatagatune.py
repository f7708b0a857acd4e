import io

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

from simbench import SimbenchError
from simbench_plugins.datasets.magnatagatune import magnatagatune
from simbench_plugins.datasets.tagatune_files import FILES

NAME = FILES["features"].name


def constructed(columns=197):
    """Clips 10, 20 and 30 with 0, 1 and 3 votes as the odd one out."""
    tests = np.empty((1, 2), dtype=object)
    tests[0] = np.array([[10, 20, 30, 2], [20, 10, 30, 3]]), np.array([[30, 10, 20, 1]])
    file = io.BytesIO()
    savemat(file, {"sonindex": [[30], [10], [20]], "sonfeatures": np.eye(3, columns), "sontest": tests})
    return file.getvalue()


def test_only_the_feature_file_is_downloaded(server):
    server.publish(NAME, constructed())
    data = magnatagatune()
    assert data.constraints.triplets.tolist() == [[1, 2, 0], [2, 1, 0], [0, 1, 2]]
    assert (data.constraints.weights.tolist(), data.constraints.groups["fold"].tolist()) == ([2, 3, 1], [1, 1, 2])
    assert sorted(magnatagatune(judgements="rankings").constraints.triplets.tolist()) == [[1, 2, 0], [2, 1, 0]]
    assert (server.asked, data.labels) == ([NAME], {})


def test_titles_are_downloaded_on_request(server):
    server.publish(NAME, constructed())
    server.publish("clip_info_final.csv", b"clip_id\ttitle\tartist\talbum\n10\ta\tx\tp\n20\tb\ty\tq\n30\tc\tz\tr\n")
    assert magnatagatune(download_titles=True).labels["title"] == ["c", "a", "b"]


@pytest.mark.parametrize("content", [b"", constructed()[:300], constructed(columns=196)], ids=len)
def test_a_file_of_another_layout_is_refused(server, content):
    server.publish(NAME, content)
    with pytest.raises(SimbenchError):
        magnatagatune()


def test_the_counts_and_columns_are_the_authors(public_data):
    data = magnatagatune()
    constraints = data.constraints
    assert (len(data.ids), len(constraints), constraints.weights.sum()) == (1019, 860, 6898)
    assert (constraints.group("triple").max() + 1, len(constraints.items()), constraints.votes) == (337, 993, True)
    listed = pd.read_csv(public_data / "magnatagatune" / "columns.csv")
    columns = [[name, column] for name in data.blocks for column in data.block(name).columns]
    assert columns == listed[["feature", "name"]].to_numpy().tolist()
    assert (data.ids[0], data.labels["artist"][0]) == ("6", "American Bach Soloists")


def test_the_authors_training_sets_are_the_complements_of_the_folds(public_data):
    data = magnatagatune()
    rows = np.column_stack([np.array(data.ids, dtype=int)[data.constraints.triplets], data.constraints.weights])
    for fold, training in enumerate(loadmat(FILES["features"].fetch())["sontraining"].ravel(), 1):
        assert sorted(rows[data.constraints.groups["fold"] != fold].tolist()) == sorted(training.tolist())


def test_the_votes_give_578_rankings(public_data):
    constraints = magnatagatune(judgements="rankings").constraints
    assert (constraints.group("ranking").max() + 1, len(constraints)) == (578, 602)


def test_the_context_pools_the_tags_of_an_album_and_of_a_track(server):
    server.publish(NAME, constructed())
    info = "clip_id track_number title artist album\n10 1 a x p\n11 1 a x p\n20 2 b x p\n30 1 c y q\n"
    tags = "clip_id soft loud mp3_path\n10 1 0 a\n11 1 1 b\n20 1 0 c\n"
    server.publish("clip_info_final.csv", info.replace(" ", "\t").encode())
    server.publish("annotations_final.csv", tags.replace(" ", "\t").encode())
    data = magnatagatune(context=True)
    assert data.ids == ["30", "10", "20"]
    assert data.block("album_tags").values ** 2 == pytest.approx(np.array([[0, 0], [3, 1], [3, 1]]) / 4)
    assert data.block("track_tags").values ** 2 == pytest.approx(np.array([[0, 0], [2, 1], [3, 0]]) / 3)
    assert list(data.block("track_tags").columns) == ["track soft", "track loud"]
