preset: large
dataset_name: finre
bf16_full_eval: true
do_train: true
do_predict: true
