from tokenizers import Tokenizer, models, normalizers, trainers

from cppkit_plugins.models.siglip.vocabulary import SHORT_FILE, is_plain, write_short

TEXTS = [
    "sauté the onions at 180 °c",
    "Sauté The Onions",
    "пожарьте лук",
    "add ½ cup <eos> of the oil",
]


def test_the_short_tokenizer_gives_a_plain_text_the_same_ids(tmp_path):
    whole = Tokenizer(models.BPE(byte_fallback=True))
    whole.normalizer = normalizers.Replace(" ", "▁")
    whole.train_from_iterator(TEXTS, trainers.BpeTrainer(vocab_size=90, special_tokens=["<eos>"]))
    whole.save(str(tmp_path / "tokenizer.json"))
    write_short(tmp_path / "tokenizer.json")
    short = Tokenizer.from_file(str(tmp_path / SHORT_FILE))
    assert short.get_vocab_size() < whole.get_vocab_size()
    same = [short.encode(text).ids == whole.encode(text).ids for text in TEXTS]
    assert same == list(map(is_plain, TEXTS)) == [True, False, False, True]
