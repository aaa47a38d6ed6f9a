# Pass --train_file, --validation_file and --test_file: train, dev and test.char.bmes
# from ResumeNER in https://github.com/jiesutd/LatticeLSTM
task: ner
model_type: lan
data_credit: ResumeNER, by Zhang and Yang (ACL 2018), from jiesutd/LatticeLSTM on GitHub. No licence is stated.
swap_mentions: 0.3
learning_rate: 0.004
num_train_epochs: 20
do_train: true
do_predict: true
