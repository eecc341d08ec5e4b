# What the system tests need and Debian 12 does not have: a driver for Firefox, and a
# newer utf8proc, to see that accounts survive an upgrade.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - geckodriver
  - libutf8proc
