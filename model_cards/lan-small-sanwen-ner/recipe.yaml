# Pass --train_file, --validation_file and --test_file: the Training, Validation and Testing folders of
# relation_extraction in https://github.com/lancopku/Chinese-Literature-NER-RE-Dataset
task: ner
model_type: lan
data_credit: The SanWen documents, by Xu et al. (2017), from lancopku/Chinese-Literature-NER-RE-Dataset on GitHub. No licence is stated.
skip_invalid: true
drop_shared_sentences: true
preset: small
word_vectors: zh_core_web_md
num_train_epochs: 5
bf16: true  # on a CPU without AVX-512 BF16, pass --bf16 false
word_classes: false
min_word_count: 5
eval_steps: 0.5
do_train: true
do_predict: true
