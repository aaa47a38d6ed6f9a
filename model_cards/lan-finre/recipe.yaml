# The default settings.
model_type: lan
dataset_name: finre
do_train: true
do_predict: true
