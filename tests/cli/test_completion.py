import pytest


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("mel", ["plain,melody"]),
        ("sql --format j", ["plain,json"]),
        ("similar --by smi", ["plain,smith_waterman"]),
        ("melody --notation p", ["plain,pae", "plain,parsons"]),
        ("index sco", ["file,sco"]),
    ],
)
def test_tab_completes(cli, line, offered):
    typed = {"COMP_WORDS": f"modulo7 {line}", "COMP_CWORD": str(len(line.split()))}
    assert cli(env={"_MODULO7_COMPLETE": "bash_complete", **typed}).stdout.split() == offered
