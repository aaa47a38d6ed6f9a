# Pass --model_name_or_path, the output of distilled.yaml, and --train_file, train.jsonl from scripts/make_sanwen_rows.py.
model_type: lan
dataset_name: sanwen
data_credit: >-
  SanWen and its annotated documents, by Xu et al. (2017), from thunlp/Chinese_NRE (MIT) and
  lancopku/Chinese-Literature-NER-RE-Dataset (no licence stated) on GitHub. The earlier checkpoint learnt from a
  lattice-re LAN on google-bert/bert-base-chinese (Apache-2.0), and started from its character vectors and the word
  vectors of zh_core_web_md (MIT).
min_word_count: 12
max_negative_ratio: 0
learning_rate: 0.001
num_train_epochs: 2
per_device_train_batch_size: 128
load_best_model_at_end: false
bf16: true  # on a CPU without AVX-512 BF16, pass --bf16 false
do_train: true
do_predict: true
