import csv
from io import StringIO

import pytest

from modulo7.cli.output import print_csv


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (-3, "-3"),
        (-0.5, "-0.5"),
        ("=1+1", "'=1+1"),
        ("-2+3", "'-2+3"),
        ("\t@A1", "' @A1"),
        ("\r+1", "' +1"),
        ("\n=1", "'\n=1"),
        ("a;=1", "a;'=1"),
        ("a\r=1", "a =1"),
        (["=1", "b"], "'=1; b"),
        ('a",=1', 'a",=1'),
    ],
)
def test_text_stays_text_and_numbers_stay_numbers(capsys, value, cell):
    print_csv(["=name"], [{"=name": value}])
    assert list(csv.reader(StringIO(capsys.readouterr().out))) == [["'=name"], [cell]]
