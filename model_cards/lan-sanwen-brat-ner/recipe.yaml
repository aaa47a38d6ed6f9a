# Pass --train_file, --validation_file and --test_file: the Training, Validation and Testing folders of
# relation_extraction in https://github.com/lancopku/Chinese-Literature-NER-RE-Dataset
task: ner
model_type: lan
data_credit: The SanWen documents, by Xu et al. (2017), from lancopku/Chinese-Literature-NER-RE-Dataset on GitHub. No licence is stated.
skip_invalid: true
drop_shared_sentences: true
swap_mentions: 0
num_train_epochs: 8
average_weights: false
do_train: true
do_predict: true
