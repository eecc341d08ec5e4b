# Everything that the course needs, from conda-forge, with no root.
# See docs/reference/systems.md.
#
#   micromamba create -f tools/environment.yml
#   micromamba activate webserver
name: webserver
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx
  - binutils
  - cmake
  - ninja
  - pkg-config
  - fmt
  - cli11
  - toml11
  - gtest
  - gmock
  - libsodium
  - libutf8proc
  - mysql-devel
  - mysql-server
  - mysql-client
  - python
  - pytest
  - mkdocs-material
  - curl
  - wget
  - strace
