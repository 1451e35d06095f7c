"""Ready specs. Each is an ordinary file, whose first line says what it is."""

from pathlib import Path

from tabiya.runtime.errors import InputError, suggestion

_FOLDER = Path(__file__).parents[1] / "presets"


def preset_paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}


def preset_path(name: str) -> Path:
    if name not in (paths := preset_paths()):
        raise InputError(f'there is no preset "{name}". {suggestion(name, paths)}')
    return paths[name]


def preset_summary(path: Path) -> str:
    return path.read_text("utf-8").partition("\n")[0].removeprefix("# ")


def spec_path(spec: Path) -> Path:
    """Find the file that a `SPEC` argument means. A file comes before a preset of its name."""
    if spec.is_file() or spec.suffix or spec.name != str(spec):
        return spec
    if spec.name not in (paths := preset_paths()):
        raise InputError(f"{spec}: no such spec or preset. {suggestion(spec.name, paths)}")
    return paths[spec.name]
