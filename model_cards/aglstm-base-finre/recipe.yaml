# Pass --teacher, the output of lan-large-finre, and --backbone, that of lan-base-finre.
model_type: aglstm
dataset_name: finre
augment: 0
backbone_learning_rate: 3e-5
max_steps: 250
eval_steps: 250
bf16_full_eval: true
do_train: true
do_predict: true
