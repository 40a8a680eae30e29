# shellcheck shell=bash
set -euo pipefail

# The compiler's package has set it to GPUs that are too old for us.
unset CUDAARCHS
[[ -z $ARCHITECTURES ]] || export CUDAARCHS=$ARCHITECTURES
export CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT

"$PYTHON" -m pip install . --verbose --no-build-isolation --no-deps --config-settings build-dir=build \
  --config-settings cmake.define.SHARDBLAST_MPI=ON --config-settings cmake.define.SHARDBLAST_LIBRARY=ON \
  --config-settings cmake.define.CMAKE_INSTALL_LIBDIR=lib --config-settings build.targets=all

# The program itself takes the place of the wheel's script, and the Python package needs no copy of it.
rm "$PREFIX/bin/shardblast"
cmake --install build --prefix "$PREFIX" --strip
cmake --install build --prefix "$PREFIX" --component links
ln --symbolic --relative --force "$PREFIX/bin/shardblast" "$SP_DIR/shardblast/bin/shardblast"
