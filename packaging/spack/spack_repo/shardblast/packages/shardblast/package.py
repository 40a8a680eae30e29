# UNTESTED: Spack has never run this recipe. docs/install.md says how to use it.
from spack.package import *
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Shardblast(CMakePackage, CudaPackage):
    """BLAST for GPU clusters."""

    # It is built from a checkout, with `spack dev-build`.
    has_code = False
    version("0.1.0")
    license("MIT")

    variant("mpi", default=True, description="Let a search span several processes")
    variant("nccl", default=False, when="+cuda+mpi", description="Merge the ranks' hits on their GPUs")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("boost@1.74: +program_options")
    depends_on("cpp-httplib@0.11.4:")
    depends_on("fmt@9: +pic")
    depends_on("hdf5@1.12.1:")
    depends_on("highway@1.0.3:")
    depends_on("intel-tbb@2021:")
    depends_on("libarchive@3.3.3: compression=bz2lib,lzma,zlib,zstd")
    depends_on("lmdb")
    depends_on("nlohmann-json@3.10:")
    depends_on("sqlite")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")
    depends_on("cuda@12.2:", when="+cuda")
    depends_on("mpi@3:", when="+mpi")
    depends_on("nccl", when="+nccl")

    conflicts("%gcc@:11")

    def cmake_args(self):
        arguments = [
            self.define_from_variant("SHARDBLAST_CUDA", "cuda"),
            self.define_from_variant("SHARDBLAST_MPI", "mpi"),
        ]
        if self.spec.satisfies("+cuda") and not self.spec.satisfies("cuda_arch=none"):
            # Plain 90 leaves out Hopper's fastest filter.
            gpus = ["90a" if gpu == "90" else gpu for gpu in self.spec.variants["cuda_arch"].value]
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", gpus))
        return arguments

    @run_after("install")
    def install_links(self):
        self.module.cmake("--install", self.build_directory, "--component", "links")
