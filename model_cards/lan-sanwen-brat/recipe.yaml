# Pass --train_file, --validation_file and --test_file: the Training, Validation and Testing folders of
# relation_extraction in https://github.com/lancopku/Chinese-Literature-NER-RE-Dataset
model_type: lan
skip_invalid: true
drop_shared_sentences: true
num_train_epochs: 7
per_device_train_batch_size: 128
do_train: true
do_predict: true
