# Everything that a build needs, for users without root; docs/install.md has the commands.
name: shardblast
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - cpp-httplib>=0.11.4
  - fmt>=9
  - hdf5>=1.10.7
  - libarchive>=3.3.3
  - libboost-devel>=1.74
  - libhwy>=1.0.3
  - libsqlite
  - lmdb
  - nlohmann_json>=3.10
  - openmpi
  - tbb-devel>=2021
  - xxhash>=0.8
  - zlib
