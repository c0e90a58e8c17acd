"""Run with `pytest`, once this package is installed."""

from pathlib import Path

from modulo7_example import PLUGINS

from modulo7.testing import contract_tests

test_contract = contract_tests(PLUGINS, samples=[Path(__file__).with_name("round.keys")])
