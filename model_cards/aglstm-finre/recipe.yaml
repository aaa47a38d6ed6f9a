# The default settings.
model_type: aglstm
dataset_name: finre
do_train: true
do_predict: true
