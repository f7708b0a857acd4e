import gzip

import pytest

from simbench import SimbenchError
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
