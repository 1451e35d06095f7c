"""The scorer on a small model with random weights, against plain passes of that model."""

import pytest
import tokenizers
import torch
import transformers
from people import AWKWARD_BOARDS, board_after, turns_on

from tabiya import InputError
from tabiya.human.models.llm import prompt
from tabiya.human.models.word_scorer import WordScorer
from tabiya.human.registry import load_move_model

TEXT = "1. e4 e5 2. Nf3 Nc6 3. O-O O-O-O 4. a8=Q+ Bc4\n"
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.3,
}


@pytest.fixture(scope="module", params=["llama", "gpt2"])
def folder(request, tmp_path_factory):
    words = tokenizers.ByteLevelBPETokenizer()
    words.train_from_iterator([TEXT] * 5, 300, special_tokens=["<end>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words._tokenizer, eos_token="<end>"
    )
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        request.param, vocab_size=len(tokenizer), bos_token_id=0, eos_token_id=0, **SIZES
    )
    folder = tmp_path_factory.mktemp(request.param)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_sharing_the_text_changes_no_score(folder):
    scorer = WordScorer(str(folder))
    assert scorer._shares
    for board in [board_after("e4 e5"), *AWKWARD_BOARDS, AWKWARD_BOARDS[-1]]:
        text = prompt(board, [1500, 1600])
        words = [board.san(move) for move in board.legal_moves][-8:]
        assert scorer.log_chances(text, words) == pytest.approx(
            scorer.one_by_one(text, words), abs=1e-3
        )


def test_short_castling_is_not_credited_with_long(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    tokens, stem = tokenizer("1. O-O").input_ids, len(tokenizer("1.").input_ids)
    with torch.no_grad():
        steps = model(torch.tensor([tokens])).logits[0].log_softmax(1)
    spelt = sum(steps[place - 1, tokens[place]] for place in range(stem, len(tokens)))
    ends = [n for n in range(len(tokenizer)) if tokenizer.decode([n])[0].isspace() or n == 0]
    short, *_ = WordScorer(str(folder)).log_chances("1.", ["O-O", "O-O-O", "e4"])
    assert short == pytest.approx(float(spelt + steps[-1, ends].logsumexp(0)), abs=1e-3)
    assert tokenizer("-").input_ids[0] not in ends


def test_it_serves_as_a_model_of_moves(folder, home):
    turns = turns_on(*AWKWARD_BOARDS[:3])
    chances = load_move_model(f"llm:{folder}")(turns)
    assert chances.sum(1) == pytest.approx(1)
    assert ((chances > 0) == turns.is_legal).all()


def test_the_prompt_has_each_colours_rating_and_no_future():
    text = prompt(board_after("e4 e5 Nf3"), [1200, 1900])
    assert text.endswith('[WhiteElo "1900"]\n[BlackElo "1200"]\n\n1. e4 e5 2. Nf3')


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        load_move_model(f"llm:{tmp_path}")
