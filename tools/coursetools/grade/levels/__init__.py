"""The nine levels, in the order of the book."""

from coursetools.grade.levels import (accounts, crowds, deadlines, files, framing, reply,
                                      resources, shutdown, slow_clients)

LEVELS = [reply.LEVEL, framing.LEVEL, files.LEVEL, crowds.LEVEL, slow_clients.LEVEL,
          deadlines.LEVEL, resources.LEVEL, shutdown.LEVEL, accounts.LEVEL]
CHECKS = {check.name: check for level in LEVELS for check in level.checks}
