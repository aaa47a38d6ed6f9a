preset: large
model_type: lan
dataset_name: finre
bf16_full_eval: true
do_train: true
do_predict: true
