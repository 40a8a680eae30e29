# The tools of packaging/wheel/build, and the libraries that are written in C or are only headers.
dependencies:
  - sysroot_linux-64=2.28
  - gxx_linux-64=12
  - cuda-nvcc=12.9
  - cuda-cudart-static
  - cmake>=3.25
  - ninja
  - patchelf
  - pip
  - python=3.12
  - pkg-config
  - cpp-httplib
  - hdf5=1.14.6=nompi*
  - libarchive=3.8=lgpl* # without LZO, which is under the GPL
  - lmdb
  - nlohmann_json
  - xxhash
  - zlib
  # Builds without ICU, which is large and needs a recent libstdc++.
  - libcurl=8.19
  - libsqlite=3.54.1=h0737f62*
  - libxml2-16=2.15.4=hbdfff7e*
