# The default settings.
model_type: lan
dataset_name: sanwen
do_train: true
do_predict: true
