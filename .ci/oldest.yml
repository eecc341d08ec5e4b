# The versions that Ubuntu 22.04 has, as far as conda-forge has them. `.ci/run oldest`
# uses this. The oldest CLI11 and toml11 are Debian 12's, which the other steps use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=11
  - binutils
  - cmake=3.22
  - ninja
  - pkg-config
  - fmt=8
  - cli11=2.3
  - toml11
  - gtest=1.11
  - gmock=1.11
  - libsodium=1.0.18
  - libutf8proc=2.7
  - mysql-devel=8.0
  - mysql-server=8.0
  - mysql-client=8.0
  - python=3.10
  - pytest=6
