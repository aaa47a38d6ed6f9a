# The paper's form, without this project's additions.
model_type: lan
dataset_name: finre
average_weights: false
do_train: true
do_predict: true
learning_rate: 0.001
config_overrides:
  share_directions: false
  char_dropout: 0
  word_dropout: 0
  label_smoothing: 0
  entity_pooling: false
  use_lstm: false
  residual_scale: 1
  num_hidden_layers: 2
  initializer_range: 0.02
