import pytest

import simbench

NAMES = ["mfcc_1", "MFCC 2", "mfcc-3", "a*", "ab", "Tempo", "tempo"]


@pytest.mark.parametrize(
    ("pattern", "places"),
    [("a*", [3]), ("tempo", [6]), ("TEMPO", [5, 6]), ("mfcc_2", [1]), ("mfcc *", [0, 1, 2]), ("mfcc_[2-3]", [1, 2])],
)
def test_an_exact_name_beats_another_spelling_which_beats_a_pattern(pattern, places):
    assert simbench.matching(pattern, NAMES) == places


def test_a_pattern_that_fits_nothing_is_an_error():
    with pytest.raises(simbench.SimbenchError, match="Did you mean mfcc_1"):
        simbench.find_all("column", ["ab", "mfc_1"], NAMES)
