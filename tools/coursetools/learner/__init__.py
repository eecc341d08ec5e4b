"""The commands that work on a learner's own code: practice, check, bug and progress."""
