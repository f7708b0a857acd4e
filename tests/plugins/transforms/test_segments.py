import numpy as np
import pytest

from simbench import Frames, SimbenchError
from simbench_plugins.transforms.segments import clip, kmeans, mean_std, peak, rotate_to_key

CHROMA = [f"chroma_{number}" for number in range(1, 13)]
XY = ["place_x", "place_y"]


def applied(transform, values, **options):
    """Fit, rebuild from the saved state, and apply."""
    fitted = transform(values, np.random.default_rng(), **options)
    return type(fitted)(**fitted.state())(values)


def test_mean_std_gives_named_means_then_deviations():
    frames = Frames([np.array([[0.0, 1], [4, 1]]), np.empty((0, 2))], XY)
    np.testing.assert_array_equal(applied(mean_std, frames), [[2, 1, 2, 0], [np.nan] * 4])
    assert mean_std(frames, None).names(XY) == ["place_x_mean", "place_y_mean", "place_x_std", "place_y_std"]


def test_kmeans_finds_the_clusters_heaviest_first():
    values = np.repeat([[0, 0], [9, 5], [-5, 5]], [10, 60, 30], axis=0)
    frames = Frames([values + np.random.default_rng(0).normal(0, 0.05, values.shape)], XY)
    row = applied(kmeans, frames, centres=3)[0]
    assert row[:6] == pytest.approx([9, 5, -5, 5, 0, 0], abs=0.1)
    assert row[6:] == pytest.approx([0.6, 0.3, 0.1])
    names = kmeans(frames, None, centres=3).names(XY)
    assert (len(names), names[2], names[-1]) == (9, "place_x_centre2", "place_weight3")


def test_kmeans_copes_with_too_few_frames():
    frames = Frames([np.array([[1, 2], [3, 4], [3, 4], [3, 4]]), np.empty((0, 2))], XY)
    expected = [[3, 4, 1, 2, 3, 4, 0.75, 0.25, 0], [np.nan] * 9]
    np.testing.assert_array_equal(applied(kmeans, frames, centres=3), expected)


def test_kmeans_depends_neither_on_other_items_nor_on_the_order_of_frames():
    first, second = np.random.default_rng(0).random((2, 50, 2))
    together, alone = applied(kmeans, Frames([first, second], XY)), applied(kmeans, Frames([second[::-1]], XY))
    np.testing.assert_array_equal(together[1], alone[0])


@pytest.mark.parametrize("keys", [(np.arange(12) + 5) % 12, np.full(12, -1)], ids=["known", "unknown"])
def test_transposing_chroma_with_its_key_leaves_the_features_unchanged(keys):
    values = np.random.default_rng(0).random((40, 12))
    frames = Frames([np.roll(values, step, axis=1) for step in range(12)], CHROMA, keys)
    features = applied(kmeans, applied(rotate_to_key, frames))
    assert (features == features[0]).all()


def test_the_tonic_comes_first():
    frames = Frames([np.arange(12.0)[None], np.empty((0, 12))], CHROMA, np.array([7, -1]))
    rotated = applied(rotate_to_key, frames).values
    assert (rotated[0][0, 0], len(rotated[1])) == (7, 0)


def test_frames_without_keys_cannot_be_rotated():
    with pytest.raises(SimbenchError, match="come with keys"):
        applied(rotate_to_key, Frames([np.ones((1, 2))], XY))


def test_peak_scales_each_run_by_itself():
    values = np.array([[1, 2, 8, 2], [0, 0, np.nan, np.nan]])
    np.testing.assert_array_equal(applied(peak, values, width=2), [[0.5, 1, 1, 0.25], [0, 0, np.nan, np.nan]])


def test_peak_refuses_columns_that_are_not_whole_runs():
    with pytest.raises(SimbenchError, match="got 52 columns"):
        applied(peak, np.ones((2, 52)))


def test_clip_keeps_85_percent_of_each_column_inside():
    values = np.random.default_rng(0).normal([0, 50, 3], [1, 100, 0], (1000, 3))
    clipped = applied(clip, values)
    assert ((clipped > 0) & (clipped < 1)).mean(axis=0) == pytest.approx([0.85, 0.85, 0])
    assert (clipped.min(), clipped.max()) == (0, 1)


def test_clip_takes_its_range_from_the_training_items():
    fitted = clip(np.array([[0.0], [10.0]]), None, keep=1)
    assert fitted(np.array([[-5.0], [2.0], [99.0]])).ravel().tolist() == [0, 0.2, 1]
