# Pass --teacher: the output of lan-large-finre.
preset: base
model_type: lan
dataset_name: finre
num_train_epochs: 1.5
eval_steps: 0.5
bf16_full_eval: true
do_train: true
do_predict: true
config_overrides:
  marker_placement: inline
