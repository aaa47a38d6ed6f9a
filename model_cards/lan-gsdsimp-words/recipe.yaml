# Pass --train_file zh_gsdsimp-ud-dev.conllu and --test_file zh_gsdsimp-ud-test.conllu
# from https://github.com/UniversalDependencies/UD_Chinese-GSDSimp. A tenth of the first is split off for validation.
task: ner
model_type: lan
data_credit: UD Chinese-GSDSimp, by the Universal Dependencies contributors (CC BY-SA 4.0).
do_train: true
do_predict: true
