import gzip
import os
import sys

import pytest

from simbench import SimbenchError
from simbench_plugins.datasets.download import fetch_all
from simbench_plugins.datasets.studies.register import register
from simbench_plugins.datasets.tagatune_files import FILES, clip_info

NAME = "clip_info_final.csv"
CONTENT = b"clip_id\ttitle\tartist\talbum\r\n7\tNA\tSome band\tFirst\r\n"


def test_a_file_is_downloaded_once(server):
    server.publish(NAME, CONTENT)
    assert not FILES["clips"].at_hand()
    assert FILES["clips"].fetch().read_bytes() == FILES["clips"].fetch().read_bytes() == CONTENT
    assert FILES["clips"].at_hand()
    assert server.asked == [NAME]


def test_a_gzipped_own_copy_comes_before_the_network(server, tmp_path, monkeypatch):
    (tmp_path / "magnatagatune").mkdir()
    (tmp_path / "magnatagatune" / f"{NAME}.gz").write_bytes(gzip.compress(CONTENT))
    monkeypatch.setenv("SIMBENCH_DATA", str(tmp_path))
    assert clip_info(["7"]) == {"title": ["NA"], "artist": ["Some band"], "album": ["First"]}
    assert server.asked == []


def test_offline_the_error_says_which_file_to_put_where(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(SimbenchError, match=f"get {NAME} elsewhere .* magnatagatune/ below .* SIMBENCH_DATA") as caught:
        FILES["clips"].fetch()
    assert str(FILES["clips"].cached.parent) in str(caught.value)


def test_a_damaged_download_in_the_cache_is_replaced(server):
    server.publish(NAME, CONTENT)
    FILES["clips"].fetch().write_bytes(b"damaged")
    assert FILES["clips"].fetch().read_bytes() == CONTENT


def test_a_file_of_another_layout_is_named(server):
    server.publish(NAME, b"id\tname\n7\tx\n")
    with pytest.raises(SimbenchError, match=f'{NAME}: unknown column "clip_id"'):
        clip_info(["7"])


def test_a_download_is_tried_again_after_passing_faults(server):
    server.publish(NAME, CONTENT)
    server.faults[NAME] = [503, "cut", "altered"]
    assert FILES["clips"].fetch().read_bytes() == CONTENT
    assert len(server.asked) == 4


@pytest.mark.parametrize(("fault", "tries", "cause"), [(404, 1, "404"), (503, 4, "503"), ("altered", 4, "checksum")])
def test_a_lasting_fault_is_named_and_leaves_no_file(server, fault, tries, cause):
    server.publish(NAME, CONTENT)
    server.faults[NAME] = [fault] * 9
    with pytest.raises(SimbenchError, match=f"{cause}.*put it in"):
        FILES["clips"].fetch()
    assert len(server.asked) == tries
    assert not list(FILES["clips"].cached.parent.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")
def test_others_who_share_the_cache_can_read_a_download(server):
    server.publish(NAME, CONTENT)
    before = os.umask(0o022)
    try:
        path = FILES["clips"].fetch()
    finally:
        os.umask(before)
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o644, 0o755)


def test_one_copy_serves_the_studies_that_share_a_sound(server):
    names = ["01_Piano.G#4.aiff", "02_Cello.G#4.aiff", "03_Violin.G#4.aiff"]
    for name, content in zip(names, [b"same", b"other", b"same"], strict=True):
        server.publish(name, content)
    files = [register()["timbre/Patil2012_GD4"][name] for name in names]
    assert [path.read_bytes() for path in fetch_all(files)] == [b"same", b"other", b"same"]
    fetch_all(files)
    assert len(server.asked) == 2


def test_an_address_escapes_its_name():
    url = register()["timbre/Patil2012_GD4"]["01_Piano.G#4.aiff"].url
    assert url.endswith("/timbremetrics/sounds/Patil2012_GD4/01_Piano.G%234.aiff")
