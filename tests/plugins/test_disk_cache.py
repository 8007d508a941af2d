from cppkit.files import cache_dir
from cppkit_plugins._disk_cache import DiskCache


def test_a_damaged_cache_is_begun_again():
    cache = DiskCache("vectors")
    cache.put({"a": b"1"})
    (cache_dir() / "vectors.sqlite").write_bytes(b"not a database" * 100)
    assert cache.get(["a"]) == {}
    cache.put({"a": b"2"})
    assert cache.get(["a", "b"]) == {"a": b"2"}
