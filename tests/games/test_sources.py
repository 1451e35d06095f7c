import gzip
import zipfile

import pytest
from pgn_samples import site_game

import tabiya
from tabiya.games.importing.coordinator import FILE_CUT_SHORT
from tabiya.games.pgn.sources import COMPRESSORS, zstd

TEXT = site_game(1, White="Réti") + site_game(2, "1. d4 ; so\nd5", White="Grünfeld")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(add, column, encoding, line_end):
    add(TEXT.replace("\n", line_end).encode(encoding))
    assert column("white || ' ' || plies || ' ' || line") == ["Réti 2 1", "Grünfeld 2 8"]


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_packing_is_known_by_content(tmp_path, add, suffix):
    with COMPRESSORS[suffix](tmp_path / "packed", "wb") as file:
        file.write(TEXT.encode())
    assert add((tmp_path / "packed").read_bytes()).added == 2


def test_folders_and_archives(tmp_path, library, column):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.PGN").write_text(site_game(1))
    (folder / "notes.txt").write_text(site_game(9))
    with zipfile.ZipFile(folder / "b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x/c.pgn", site_game(2))
        archive.writestr("d.pgn.gz", gzip.compress(site_game(3).encode()))
        archive.writestr("__MACOSX/._c.pgn", "junk")
    tabiya.import_games(folder, library)
    assert column("parse_filename(source)") == ["a.PGN", "c.pgn", "d.pgn.gz"]


@pytest.mark.parametrize(("lost", "games", "cut"), [(0, 3, False), (10, 2, True)])
def test_pzstd_frames_may_cut_games(add, lost, games, cut):
    text = (TEXT + site_game(3)).encode()
    frames = [zstd.compress(piece) for piece in (text[:30], text[30:-6], text[-6:])]
    data = b"".join(b"P*M\x18\4\0\0\0" + len(f).to_bytes(4, "little") + f for f in frames)
    summary = add(data[: len(data) - lost])
    assert (summary.added, summary.set_aside) == (games, int(cut))
    assert (FILE_CUT_SHORT in str(summary)) == cut


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "no games found"),
        (lambda: b"name,score\nA,1\n", "no games found"),
        (lambda: b"%PDF-1.7", "a PDF document"),
        (lambda: b"PK\3\4 cut", "zip archive is damaged"),
        (lambda: b"\x1f\x8b" + b"junk" * 9, "is damaged"),
        (lambda: gzip.compress(gzip.compress(gzip.compress(b"1. e4 *"))), "layers of compression"),
        (lambda: zstd.compress(b" " * 2**24) * 9999, "no new game begins"),
        (lambda: zstd.compress(b"1. e4 {" + b"x" * 2**20 + b"} *\n") * 99, "1,000 times"),
    ],
)
def test_what_is_not_pgn_is_refused_by_name(add, make, cause):
    with pytest.raises(tabiya.InputError, match=f"games.pgn.*{cause}"):
        add(make())


def test_games_before_damage_are_kept(add, column):
    with pytest.raises(tabiya.InputError, match="is damaged"):
        add(gzip.compress(TEXT.encode()) + b"junk")
    assert column("white") == ["Réti"]
