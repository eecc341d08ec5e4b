"""The commands that run the stages' demos: demo and diff."""
