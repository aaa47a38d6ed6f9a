# The paper's form, without this project's additions.
model_type: aglstm
dataset_name: finre
average_weights: false
do_train: true
do_predict: true
config_overrides:
  share_directions: false
  char_dropout: 0
  word_dropout: 0
  label_smoothing: 0
  graph_residual: false
