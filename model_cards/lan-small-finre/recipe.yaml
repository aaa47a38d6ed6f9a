# Pass --teacher: the output of lan-large-finre.
model_type: lan
dataset_name: finre
preset: small
word_vectors: zh_core_web_md
num_train_epochs: 4
bf16: true  # on a CPU without AVX-512 BF16, pass --bf16 false
do_train: true
do_predict: true
