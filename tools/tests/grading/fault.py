"""Which fault the test server has. Each is named for the check that must find it."""

import os

FAULT = os.environ.get("FAULT", "")


def fault(*names):
    return FAULT in names
