import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from people import made_up_games, write_games

import tabiya
from tabiya import InputError
from tabiya.games.library.reader import Library
from tabiya.games.splits import PLAYER_PERCENTS, part_of
from tabiya.runtime.inference import OnnxModel
from tabiya.runtime.storage.formats import CHECKPOINT, Format
from tabiya.training.export import exported
from tabiya.training.layers import stack
from tabiya.training.loop import Dataset, Learnable, fit, measure, seeded
from tabiya.training.model_folder import FolderFormat, ModelFolder
from tabiya.training.options import TrainingOptions
from tabiya.training.schedule import RoundMetrics, Schedule
from tabiya.training.stream import GameSet, GameStream, minibatches

X = np.random.default_rng(0).normal(size=(200, 3)).astype("f4")
DATA = {"x": X, "y": (X[:, 0] > 0).astype(int)}
FORMAT = FolderFormat(Format("toy model"), "toy", ("weights",))


class Toy(Learnable):
    inputs = ("x",)

    def __init__(self):
        super().__init__()
        self.layers = stack(3, 8, 2, dropout=0.2)

    def forward(self, x):
        return self.layers(x)

    def scored(self, batch):
        logits = self.output_for(batch)
        return torch.nn.functional.cross_entropy(
            logits, batch["y"], reduction="none"
        ), logits.argmax(1) == batch["y"]


def train(folder, stop_at=None, validation=DATA, seed=0):
    def batches(number):
        if number == stop_at:
            raise KeyboardInterrupt
        return minibatches(DATA, 20, np.random.default_rng(number))

    folder.mkdir(exist_ok=True)
    model, run = seeded(Toy, 0), TrainingOptions(folder, None, seed, "cpu", {"games": "toy"})
    return model, fit(
        "toy", model, Dataset(batches, lambda: [validation]), Schedule(8, 0.03, patience=2), run
    )


def test_a_resumed_run_ends_as_an_undisturbed_one(tmp_path):
    whole, history = train(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "cut", stop_at=3)
    resumed, again = train(tmp_path / "cut")
    assert [each[:-1] for each in again] == [each[:-1] for each in history]
    assert history[-1].validation_accuracy > 0.95
    assert OnnxModel(exported(resumed, DATA))(DATA) == pytest.approx(
        whole(torch.tensor(X)).detach().numpy(), abs=1e-5
    )
    with pytest.raises(InputError, match="other settings: seed"):
        train(tmp_path / "cut", seed=1)


def test_an_older_checkpoint_is_upgraded_once(tmp_path, monkeypatch):
    def add_to_seed(old):
        return old | {"identity": old["identity"] | {"seed": old["identity"]["seed"] + 1}}

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, stop_at=1)
    monkeypatch.setattr(CHECKPOINT, "upgrades", [add_to_seed])
    _, history = train(tmp_path, seed=1)
    assert train(tmp_path, seed=1, stop_at=0)[1] == history
    monkeypatch.undo()
    with pytest.raises(InputError, match=r"checkpoint format 2.*Upgrade"):
        train(tmp_path, seed=1)


def test_training_stops_early_and_keeps_its_best_round(tmp_path):
    contrary = DATA | {"y": 1 - DATA["y"]}
    model, history = train(tmp_path, validation=contrary)
    assert len(history) == 3
    assert measure(model, [contrary])[0] == pytest.approx(history[0].validation_loss)


def test_the_rate_falls_evenly_or_on_plateaus():
    rounds = [
        RoundMetrics(0, 0, 0, 0, 0, loss, 0, 0) for loss in (3, 2, 2, 2, 1, 1.5, 1.5, 1.5, 1.5)
    ]
    even = Schedule(10, 1, patience=9)
    assert [even.rate(rounds[:n]) for n in (0, 5)] == [1, 0.5]
    steps = replace(even, plateau=2, step=0.5, least_rate=0.2)
    assert [steps.rate(rounds[:n]) for n in (3, 4, 6, 7, 9)] == [1, 0.5, 0.5, 0.25, 0.2]


def test_each_pass_of_a_stream_holds_every_game_once(tmp_path):
    tabiya.import_games(
        write_games(tmp_path / "games.pgn", made_up_games(200)), tmp_path / "library"
    )
    stream = GameStream.of(
        [GameSet(Library.open(tmp_path / "library"), "game > 20")], 0, per_round=64
    )
    rounds = [stream.round(number)["game"].to_pylist() for number in range(6)]
    assert stream.rounds_per_pass == 3
    for epoch in (rounds[:3], rounds[3:]):
        assert sorted(game for games in epoch for game in games) == list(range(21, 201))
    assert rounds[0] != rounds[3]


def test_players_fall_into_parts_in_the_stated_shares_for_good():
    parts = [part_of(f"p{number}") for number in range(10_000)]
    assert {part: parts.count(part) / 100 for part in parts} == pytest.approx(
        PLAYER_PERCENTS, abs=1.2
    )
    assert "".join(part[:2] for part in parts[:12]) == "catrcatrtrtrcatrtrtetrtr"


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("card.json", lambda text: text.replace('"format": 1', '"format": 2'), "format 2.*Upgrade"),
        ("card.json", lambda text: text.replace("toy model", "kite"), "holds a kite"),
        ("card.json", lambda text: text[:30], r"card\.json: .*damaged"),
        ("card.json", lambda text: json.dumps([text]), r"card\.json: .*damaged"),
        ("weights", lambda text: text + "!", "weights: .*damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_named(tmp_path, file, change, message):
    ModelFolder({"size": 3}, {"weights": b"abc"}).save(tmp_path, FORMAT)
    with ModelFolder.reading(tmp_path, FORMAT) as model:
        assert (model.card["size"], model.files) == (3, {"weights": b"abc"})
    (tmp_path / file).write_text(change((tmp_path / file).read_text()))
    with pytest.raises(InputError, match=message), ModelFolder.reading(tmp_path, FORMAT):
        pass
