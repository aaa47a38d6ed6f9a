import pytest

from lattice_re import InputError, LatticeTokenizer, build_tokenizer


def words_of(tmp_path, lexicon, texts, encoding="utf-8", **options):
    path = tmp_path / "lexicon.txt"
    path.write_bytes(lexicon.encode(encoding))
    return build_tokenizer(texts, path, **options).vocabulary.words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_jieba_user_dictionary(tmp_path, encoding):
    lexicon = "云计算 5\r\n创新办 3 i\r\n\r\n凱特琳 nz\r\n台中\r\nEdu Trust认证 2000\r\nNew York\r\n没见过 9\r\n"
    texts = ["云计算创新办凯特琳在台中和台中", "edu trust认证 new york"]
    expected = {"云计算": 5, "创新办": 3, "凯特琳": 1, "台中": 2, "edu trust认证": 2000, "new york": 1}
    assert words_of(tmp_path, lexicon, texts, encoding) == expected


def test_repeated_sentences_count_once_and_no_word_spans_two(tmp_path):
    assert words_of(tmp_path, "甲乙\n乙丙\n丙丁", ["甲乙", "甲乙", "丙丁丙丁"], min_word_count=2) == {"丙丁": 2}


def test_an_empty_lexicon_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"lexicon\.txt"):
        words_of(tmp_path, "\n", ["甲"])


def test_growing_keeps_every_id(tokenizer, tmp_path):
    (tmp_path / "more.txt").write_text("入股 7\n科技 999\n", encoding="utf-8")
    grown = build_tokenizer(["鲲鹏科技入股"], tmp_path / "more.txt", base=tokenizer)
    assert grown.get_vocab().items() >= tokenizer.get_vocab().items()
    assert list(grown.vocabulary.words.items()) == [*tokenizer.vocabulary.words.items(), ("入股", 7)]
    assert grown.unk_token_id not in grown("鲲鹏")["input_ids"]


def test_rare_words_share_the_row_of_their_class_if_training_meets_it(tmp_path):
    (tmp_path / "lexicon.txt").write_text("北京 900 ns\n青禾 5 nr\n远川 7 nrt\n松岭 5 ns\n", encoding="utf-8")
    options = {"lexicon": tmp_path / "lexicon.txt", "word_classes": True, "min_word_count": 2}
    built = build_tokenizer(["北京青禾北京"], **options)
    built.save_pretrained(tmp_path)
    tokenizer = LatticeTokenizer.from_pretrained(tmp_path)

    def first_word(tokenizer, text):
        return tokenizer.words[tokenizer(text)["word_set_ids"][0][0][0]]

    found = [first_word(tokenizer, text) for text in ("北京", "青禾", "远川", "松岭", "[NR-2-RARE]")]
    assert found == ["北京", "[NR-2-RARE]", "[NR-2-RARE]", "none", "none"]
    grown = build_tokenizer(["远川远川"], base=tokenizer, **options)
    assert grown.words == [*tokenizer.words, "远川"] and first_word(grown, "青禾") == "[NR-2-RARE]"
