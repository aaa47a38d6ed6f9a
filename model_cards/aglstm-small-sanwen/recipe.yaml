# Pass --teacher, the output of lan-large-sanwen, and --unlabelled_file, pairs.jsonl from scripts/make_sanwen_rows.py.
model_type: aglstm
dataset_name: sanwen
augment: 1
max_unlabelled_pairs: 10000
preset: small
word_vectors: zh_core_web_md
num_train_epochs: 4
bf16: true  # on a CPU without AVX-512 BF16, pass --bf16 false
do_train: true
do_predict: true
