"""Runs a check of the grader against a server that a test has started."""

import functools
from types import SimpleNamespace

from coursetools.grade.check import NotTried
from coursetools.grade.levels import CHECKS
from coursetools.grade.site import Site
from coursetools.grade.trial import Trial

from .client import assert_framed
from .waiting import PATIENCE


@functools.cache
def site_in(root):
    (root / "checks").mkdir()
    return Site(root, root / "checks", outside=root.parent / "private")


def run_check(name, server, root, may_reset=False):
    """A check accepts whatever the RFCs allow. So that a test can ask for more, this
    returns the check's `replies`, their `statuses`, and the `value` that it returned."""
    subject = SimpleNamespace(site=site_in(root), port=server.port,
                              processes=lambda: [server.measured])
    value = None
    with Trial(subject, PATIENCE) as trial:
        try:
            value = CHECKS[name].function(trial)
        except NotTried as reason:
            assert server.sanitized and "sanitizer" in str(reason), reason
    assert may_reset or trial.resets == 0, "the server reset a connection"
    for reply in trial.replies:
        assert_framed(reply)
    statuses = [reply.status for reply in trial.replies]
    return SimpleNamespace(replies=trial.replies, statuses=statuses, value=value)
