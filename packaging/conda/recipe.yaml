# rattler-build build --recipe packaging/conda --output-dir build-conda
package:
  name: shardblast
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    file: build.sh
    env:
      ARCHITECTURES: ${{ env.get("CUDAARCHS", default="") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - make
    - pkg-config
  host:
    - cpp-httplib
    - cuda-cudart-static
    - cuda-version ${{ cuda_compiler_version }}.*
    - fmt
    - hdf5 1.14.* nompi*
    - libarchive
    - libboost-devel
    - libhwy
    - libsqlite
    - lmdb
    - nanobind >=2.12,<3
    - nccl
    - nlohmann_json
    - openmpi
    - openssl # cpp-httplib links to it and to zstd
    - pip
    - python
    - scikit-build-core >=1.1
    - tbb-devel
    - xxhash
    - zlib
    - zstd
  run:
    - python
  # NCCL is large, and is loaded only by a job of several GPUs. CUDA's runtime is linked in.
  ignore_run_exports:
    from_package: [cuda-cudart-static, nccl, xxhash]
    by_name: [cuda-version]

tests:
  - python:
      imports: [shardblast]
  - script:
      - examples=$PREFIX/share/doc/shardblast/examples
      - shardblast makedb -in $examples/proteins.fa.gz -dbtype prot -out DB
      - shardblast blastp -query $examples/protein_queries.fa -db DB -outfmt 6 -out hits.tsv
      - test -s hits.tsv
      - $PREFIX/libexec/shardblast/blastp -query $examples/protein_queries.fa -db DB -outfmt 6 | cmp - hits.tsv
      - test ! -e $PREFIX/bin/blastp
      - python -c "import shardblast; assert shardblast.__version__ == '$PKG_VERSION'"

about:
  summary: BLAST for GPU clusters
  license: MIT
  license_file: LICENSE
