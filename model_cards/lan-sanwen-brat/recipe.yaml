# Pass --train_file, --validation_file and --test_file: the Training, Validation and Testing folders of
# relation_extraction in https://github.com/lancopku/Chinese-Literature-NER-RE-Dataset
model_type: lan
data_credit: The SanWen documents, by Xu et al. (2017), from lancopku/Chinese-Literature-NER-RE-Dataset on GitHub. No licence is stated.
skip_invalid: true
drop_shared_sentences: true
num_train_epochs: 7
per_device_train_batch_size: 128
average_weights: false
do_train: true
do_predict: true
