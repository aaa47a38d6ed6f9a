# Pass --teacher: the output of lan-large-sanwen.
preset: base
model_type: lan
dataset_name: sanwen
augment: 0
num_train_epochs: 1.5
eval_steps: 0.5
bf16_full_eval: true
do_train: true
do_predict: true
config_overrides:
  marker_placement: inline
