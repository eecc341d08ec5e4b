"""Grades any web server from outside: `./course new` and `./course grade`."""
