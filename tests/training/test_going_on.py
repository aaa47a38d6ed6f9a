import pytest
import torch
from support import LABELS, PAIRS, encode, random_model, write_jsonl
from torch.testing import assert_close

from lattice_re import build_tokenizer
from lattice_re.inference.loading import load_model
from lattice_re.modeling.tag_scheme import tags_for
from lattice_re.training.models import grow_model


def go_on(cli, checkpoint, folder, labels, *flags):
    rows = [
        {"text": f"鲲鹏起诉{'远川' * (i + 1)}", "head": "鲲鹏", "tail": "远川", "relation": x}
        for i, x in enumerate(labels)
    ]
    (folder / "words.txt").write_text("起诉\n", encoding="utf-8")
    file = write_jsonl(folder / "new.jsonl", rows)
    data = ["--train_file", file, "--validation_file", file, "--lexicon", folder / "words.txt"]
    frozen = ["--learning_rate", 0, "--num_train_epochs", 1]
    return cli("train", "--model_name_or_path", checkpoint, *data, *frozen, "--output_dir", folder / "run", *flags)


@pytest.mark.parametrize("kind", ["lan", "aglstm"])
def test_new_labels_characters_and_words_get_new_rows_and_the_rest_is_kept(cli, saved, tmp_path, kind):
    assert go_on(cli, saved[kind], tmp_path, ["起诉", "收购", "NA", "和解"]).code == 0
    old, new = load_model(saved[kind]), load_model(tmp_path / "run")
    assert set(new.config.label2id) == {"起诉", "收购", "NA", "和解"}
    assert new.tokenizer.words == [*old.tokenizer.words, "起诉"]
    assert new.tokenizer.vocab_size == old.tokenizer.vocab_size + len("鲲鹏起诉")
    before, after = (model(**encode(model.tokenizer)).logits for model in (old, new))
    for label in ("收购", "NA"):
        assert_close(after[:, new.config.label2id[label]], before[:, old.config.label2id[label]])


def test_fewer_labels_keep_the_whole_head(cli, saved, tmp_path):
    go_on(cli, saved["lan"], tmp_path, ["收购", "收购"])
    config = load_model(tmp_path / "run").config
    assert (list(config.id2label.values()), config.no_relation_label) == (LABELS, "NA")


@pytest.mark.parametrize("flags", [["--model_type", "aglstm"], ["--config_overrides", "hidden_size=64"]])
def test_the_architecture_comes_from_the_checkpoint(cli, saved, tmp_path, flags):
    assert "architecture comes from" in go_on(cli, saved["lan"], tmp_path, LABELS, *flags).error()


def test_a_tagger_keeps_the_scores_of_the_types_it_had(tokenizer, word_list):
    old = random_model("tagger", tokenizer)
    new = grow_model(old, build_tokenizer(["鲲鹏"], word_list, base=tokenizer), tags_for(["LOC", "PER"])).eval()
    batch = encode(tokenizer, PAIRS, with_entities=False)
    kept = torch.tensor([0, 5, 6, 7, 8])  # O and PER, in both
    assert_close(new(**batch).logits[..., kept], old(**batch).logits[..., kept])
    assert_close(new.crf.transitions[kept][:, [*kept, -1]], old.crf.transitions[kept][:, [*kept, -1]])


def test_another_name_for_no_relation_is_no_new_label(cli, saved, tmp_path):
    assert go_on(cli, saved["lan"], tmp_path, ["收购", "无关系"]).code == 0
    config = load_model(tmp_path / "run").config
    assert (list(config.id2label.values()), config.no_relation_label) == (LABELS, "NA")
