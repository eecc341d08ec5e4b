import pytest

pytest.register_assert_rewrite("browsers")
from browsers import (  # noqa: E402, F401
    browser_name, chromium, downloads, firefox, member, visitor)
