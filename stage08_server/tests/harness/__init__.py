"""Starts the real `webserver` program and talks to it as a client would."""

from .checks import run_check
from .client import Client, Connection, Reply, form_request, get_request, new_name
from .client import PASSWORD
from .database import Database
from .server import Server, failed_start, processes_using, program
from .waiting import PATIENCE, wait_until

__all__ = [
    "Client", "Connection", "Database", "PASSWORD", "PATIENCE", "Reply", "Server",
    "failed_start", "form_request", "get_request", "new_name", "processes_using",
    "program", "run_check", "wait_until",
]
