"""The contract that every plugin must meet, as tests for pytest. See `contract_tests`."""

import pytest

pytest.register_assert_rewrite("modulo7.testing.checks")

from modulo7.testing.suite import contract_tests  # noqa: E402

__all__ = ["contract_tests"]
