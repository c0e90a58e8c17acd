from modulo7 import read
from modulo7.cli.demo import corpus_folder
from modulo7.plugins.features.criteria import satb

QUARTETS = ("beethoven", "haydn", "mozart/k80", "mozart/k155", "mozart/k156", "mozart/k458")
QUARTETS += ("schumann_robert/opus41no1",)


def test_chorales_are_satb(shared):
    verdicts = [satb(read(path)[0]) for path in (shared / "data" / "kern-bach-chorales").glob("*.krn")]
    assert len(verdicts) > 100
    assert sum(verdicts) >= 0.97 * len(verdicts)


def test_no_string_quartet_is():
    files = [path for folder in QUARTETS for path in (corpus_folder() / folder).rglob("*.*")]
    assert len(files) > 50
    assert [path for path in files if satb(read(path)[0])] == []
