import pytest

from tabiya import InputError
from tabiya.runtime.storage.files import has_writer, read_text, replacing, sole_writer


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "text"
    path.write_bytes(f"Grünfeld{line_end}Réti".encode(encoding))
    assert read_text(path, 100) == "Grünfeld\nRéti"


@pytest.mark.parametrize(
    ("data", "cause"), [(b"x" * 101, "limit of 100 bytes"), (b"PK\3\4\0\0", "not a text file")]
)
def test_large_and_binary_files_are_refused(tmp_path, data, cause):
    (tmp_path / "text").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "text", 100)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "report"
    path.write_text("old")

    def fail_halfway():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        fail_halfway()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_folder_has_one_writer(tmp_path):
    with sole_writer(tmp_path):
        assert has_writer(tmp_path)
        with pytest.raises(InputError, match="another Tabiya process"), sole_writer(tmp_path, 0):
            pass
    assert not has_writer(tmp_path)
