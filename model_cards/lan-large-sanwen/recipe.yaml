preset: large
model_type: lan
dataset_name: sanwen
num_train_epochs: 2
eval_steps: 0.25
bf16_full_eval: true
do_train: true
do_predict: true
