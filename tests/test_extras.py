import pytest

from modulo7.errors import MissingExtraError
from modulo7.extras import require


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(
        MissingExtraError, match=r'Juggling needs no_such_module\. Run `pip install "modulo7\[circus]"`'
    ):
        require("circus", "Juggling", "numpy", "no_such_module")
