# The default settings.
model_type: aglstm
dataset_name: sanwen
do_train: true
do_predict: true
