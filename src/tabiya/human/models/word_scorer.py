"""Score many next words of one text in a single pass of a language model.

The text's keys and values are kept, also from one call to the next as far as the texts agree. The
words' tokens form a tree, in which each sees the text and its own ancestors alone.
"""

import hashlib
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
import transformers
from torch import Tensor

from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import note
from tabiya.training.device import choose_device

Tokens = tuple[int, ...]

_TEST_CASE = "1. e4 e5 2. Nf3 Nc6 3.", ["Bb5", "Bc4", "O-O", "O-O-O"]
_TOLERANCE = 0.25  # In log-probability: half precision is that coarse.


class WordScorer:
    _cache: Any
    _cached: Tokens  # The tokens whose keys and values it holds.

    def __init__(self, source: str) -> None:
        library: Any = transformers
        self._device = choose_device(None)
        try:
            self._tokenizer = library.AutoTokenizer.from_pretrained(source)
            self._model = library.AutoModelForCausalLM.from_pretrained(
                source, dtype=torch.float32 if self._device.type == "cpu" else "auto"
            ).to(self._device)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f'The language model "{source}" cannot be loaded: {cause}') from error
        self._ends = torch.tensor(self._word_ends(), device=self._device)
        self._forget()
        self._shares = self._can_share()
        sample = torch.cat([weights.flatten()[:16] for weights in self._model.parameters()])
        self.fingerprint = hashlib.sha256(str(sample.tolist()).encode()).hexdigest()

    def log_chances(self, text: str, words: Sequence[str]) -> list[float]:
        """Return the log-probability that each word comes next and then ends, up to a constant.

        Without the end, O-O would be credited with O-O-O, and e8=Q with e8=Q+.
        """
        return (self._shared if self._shares else self.one_by_one)(text, words)

    @torch.inference_mode()
    def one_by_one(self, text: str, words: Sequence[str]) -> list[float]:
        stem, tails = self._tokens(text, words)
        scores = []
        for tail in tails:
            logits = self._model(self._tensor(stem + tail)).logits[0, len(stem) - 1 :]
            scores.append(self._score(tail, logits.float().log_softmax(1)))
        return scores

    @torch.inference_mode()
    def _shared(self, text: str, words: Sequence[str]) -> list[float]:
        stem, tails = self._tokens(text, words)
        kept = min(_shared_length([self._cached, stem]), len(stem) - 1)
        self._crop(kept)
        nodes = sorted({tail[:length] for tail in tails for length in range(1, len(tail) + 1)})
        paths = [stem[: length + 1] for length in range(kept, len(stem))] + [
            stem + n for n in nodes
        ]
        sees = [[True] * kept + [path[: len(other)] == other for other in paths] for path in paths]
        mask = torch.where(torch.tensor(sees), 0, torch.finfo(self._model.dtype).min)
        logits = self._model(
            self._tensor([path[-1] for path in paths]),
            position_ids=self._tensor([len(path) - 1 for path in paths]),
            attention_mask=mask[None, None].to(self._device, self._model.dtype),
            cache=self._cache,
        ).logits[0, -len(nodes) - 1 :]
        self._crop(len(stem))
        self._cached = stem
        after = dict(zip([(), *nodes], logits.float().log_softmax(1), strict=True))
        return [
            self._score(tail, [after[tail[:n]] for n in range(len(tail) + 1)]) for tail in tails
        ]

    def _score(self, tail: Tokens, steps: Sequence[Tensor] | Tensor) -> float:
        spelt = sum(float(steps[place][token]) for place, token in enumerate(tail))
        return spelt + float(steps[-1][self._ends].logsumexp(0))

    def _tokens(self, text: str, words: Sequence[str]) -> tuple[Tokens, list[Tokens]]:
        """Each word is split together with the text, as the model met such words in training."""
        wholes = [
            tuple(each) for each in self._tokenizer([f"{text} {word}" for word in words]).input_ids
        ]
        most = getattr(self._model.config, "max_position_embeddings", None)
        if most and max(map(len, wholes)) > most:
            raise InputError(f"This game is longer than the {most:,} tokens that the model reads.")
        length = min(_shared_length(wholes), min(map(len, wholes)) - 1)
        return wholes[0][:length], [whole[length:] for whole in wholes]

    def _word_ends(self) -> list[int]:
        """List the tokens that begin with a space or a line break, or end the text."""
        letter, *_ = self._tokenizer.encode("a", add_special_tokens=False)
        texts = self._tokenizer.batch_decode(
            [[letter, token] for token in range(len(self._tokenizer))]
        )
        skip, last = len(self._tokenizer.decode([letter])), self._tokenizer.eos_token_id
        return [n for n, text in enumerate(texts) if text[skip : skip + 1].isspace() or n == last]

    def _can_share(self) -> bool:
        """Test the single pass, which fails if a model ignores masks or cannot crop its cache."""
        try:
            attempts = [self._shared(*_TEST_CASE) for _ in range(2)]
        except (RuntimeError, ValueError, TypeError, AttributeError, IndexError):
            attempts = []
        plain = torch.tensor(self.one_by_one(*_TEST_CASE))
        if attempts and (torch.tensor(attempts) - plain).abs().max() < _TOLERANCE:
            return True
        note("This model cannot score moves together, so each takes a pass of its own.")
        return False

    def _forget(self) -> None:
        self._cache, self._cached = transformers.DynamicCache(), ()

    def _crop(self, length: int) -> None:
        if not length:
            self._forget()
        elif surplus := self._cache.get_seq_length() - length:
            self._cache.crop(-surplus)

    def _tensor(self, numbers: Sequence[int]) -> Tensor:
        return torch.tensor([numbers], device=self._device)


def _shared_length(sequences: Sequence[Tokens]) -> int:
    columns = map(set, zip(*sequences, strict=False))
    return len(list(takewhile(lambda tokens: len(tokens) == 1, columns)))
