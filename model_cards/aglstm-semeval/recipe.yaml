# Pass --train_file and --test_file: train.txt and test.txt, each with its .dep file beside it,
# from data/semeval in https://github.com/cuhksz-nlp/RE-AGCN
model_type: aglstm
data_credit: SemEval-2010 Task 8, by Hendrickx et al. (CC BY 3.0), as tokenised and parsed in cuhksz-nlp/RE-AGCN on GitHub (MIT).
trees: data:Stanford CoreNLP
word_vectors: en_core_web_lg
adversarial: 0.03
num_train_epochs: 15
do_train: true
do_predict: true
config_overrides:
  dropout: 0.3
  char_dropout: 0.04
