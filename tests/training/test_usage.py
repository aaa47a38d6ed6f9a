import re

import pytest
from support import run_python

from lattice_re.cli.train_usage import check_usage
from lattice_re.training.argument_parsing import parse_arguments


def test_the_quick_check_passes_every_flag_of_the_real_parser(capsys):
    with pytest.raises(SystemExit):
        parse_arguments(["--help"])
    flags = [
        flag
        for line in re.findall(r"^  (--.*?)(?:  |$)", capsys.readouterr().out, re.MULTILINE)
        for flag in re.findall(r"--[\w-]+", line)
    ]
    assert len(flags) > 100
    check_usage(["--output", "out", "--data_credit", "--by us", *(flag for flag in flags if flag != "--help")])


def test_a_misspelt_or_missing_flag_is_named_before_torch_loads(tmp_path):
    code = """
import sys
sys.argv[0], sys.stderr = "lattice-re", sys.stdout
from lattice_re.cli.main import main
codes = main(["train", "--output_dir", "out", "--learning_rat_e", "1"]), main(["train", "--seed", "1"])
print(*codes, "torch" in sys.modules)
"""
    assert run_python(code, cwd=tmp_path).splitlines() == [
        "error: unrecognized arguments: --learning_rat_e (see --help)",
        "error: --output_dir is required (see --help)",
        "1 1 False",
    ]
