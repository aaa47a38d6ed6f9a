# Pass --train_file, --validation_file and --test_file: train, dev and test.char.bmes
# from ResumeNER in https://github.com/jiesutd/LatticeLSTM
task: ner
model_type: lan
data_credit: ResumeNER, by Zhang and Yang (ACL 2018), from jiesutd/LatticeLSTM on GitHub. No licence is stated.
swap_mentions: 0.3
preset: large
learning_rate: 0.001
num_train_epochs: 2
per_device_train_batch_size: 16
bf16_full_eval: true
do_train: true
do_predict: true
