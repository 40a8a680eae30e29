#include "database/hdf5/hdf5.hpp"

#include <hdf5.h>

#include <bit>
#include <mutex>
#include <utility>

#include "support/fail.hpp"

namespace shardblast {
namespace {

static_assert(std::endian::native == std::endian::little, "datasets are read as they lie in the file");

/// A site's HDF5 may not be thread-safe. One that is keeps its error handler for each thread.
[[nodiscard]] std::unique_lock<std::mutex> enter_library() {
  static std::mutex library;
  std::unique_lock lock(library);
  // Its exit handler crashes on a file whose close has failed, as on a full disk.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  if (H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr) < 0) fail(Fault::kEngine, "cannot start the HDF5 library");
  return lock;
}

std::string innermost_error() {
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  if (H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause) < 0) return "an unknown HDF5 error";
  // A failed system call is described at length, with the system's reason in quotes.
  constexpr std::string_view kMarker = "error message = '";
  if (const std::size_t at = cause.find(kMarker); at != std::string::npos) {
    cause.erase(0, at + kMarker.size());
    cause.resize(std::min(cause.size(), cause.find('\'')));
  }
  return cause;
}

hid_t unsigned_type(std::size_t width) {
  if (width == 1) return H5T_STD_U8LE;
  return width == 4 ? H5T_STD_U32LE : H5T_STD_U64LE;
}

}  // namespace

class Hdf5File::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  hid_t operator*() const { return id_; }
  /// For an object whose close writes.
  int close() { return H5Idec_ref(std::exchange(id_, -1)); }

 private:
  hid_t id_;
};

std::int64_t Hdf5File::check(std::int64_t status) const {
  if (status >= 0) return status;
  if (fault_ == Fault::kOutput) fail(fault_, "cannot write {}: {}", name_, innermost_error());
  fail(fault_, "{} is damaged, truncated or not a shardblast database: {}", name_, innermost_error());
}

Hdf5File::Handle Hdf5File::own(std::int64_t id) const { return Handle(check(id)); }

Hdf5File::Handle Hdf5File::access_properties() const {
  Handle properties = own(H5Pcreate(H5P_FILE_ACCESS));
  // Locks fail on many cluster file systems, and files never change once they have their name.
  check(H5Pset_file_locking(*properties, false, true));
  check(H5Pset_libver_bounds(*properties, H5F_LIBVER_V18, H5F_LIBVER_V110));
  check(H5Pset_alignment(*properties, 1 << 16, 4096));
  return properties;
}

Hdf5File Hdf5File::open(const std::filesystem::path& path) {
  Hdf5File file(path.string(), Fault::kDatabase);
  const auto lock = enter_library();
  file.id_ = file.check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *file.access_properties()));
  return file;
}

Hdf5File Hdf5File::create(const std::filesystem::path& path, std::string name) {
  Hdf5File file(std::move(name), Fault::kOutput);
  const auto lock = enter_library();
  file.id_ = file.check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *file.access_properties()));
  return file;
}

Hdf5File::Hdf5File(Hdf5File&& other) noexcept
    : id_(std::exchange(other.id_, -1)), name_(std::move(other.name_)), fault_(other.fault_) {}

Hdf5File::~Hdf5File() {
  try {
    if (id_ >= 0) close();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only read, or abandoned for another error
  }
}

void Hdf5File::close() {
  const auto lock = enter_library();
  check(H5Fclose(std::exchange(id_, -1)));
}

void Hdf5File::set_attribute(const char* attribute, std::int64_t type, const void* value) {
  const Handle space = own(H5Screate(H5S_SCALAR));
  Handle made = own(H5Acreate2(id_, attribute, type, *space, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(*made, type, value));
  check(made.close());
}

void Hdf5File::set_number(const char* attribute, std::uint64_t value) {
  const auto lock = enter_library();
  set_attribute(attribute, H5T_STD_U64LE, &value);
}

void Hdf5File::set_text(const char* attribute, const std::string& value) {
  const auto lock = enter_library();
  const Handle type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(*type, value.size() + 1));
  set_attribute(attribute, *type, value.c_str());
}

bool Hdf5File::has_attribute(const char* attribute) const {
  const auto lock = enter_library();
  return check(H5Aexists(id_, attribute)) > 0;
}

std::uint64_t Hdf5File::number(const char* attribute) const {
  const auto lock = enter_library();
  const Handle found = own(H5Aopen(id_, attribute, H5P_DEFAULT));
  if (check(H5Sget_simple_extent_npoints(*own(H5Aget_space(*found)))) != 1) {
    fail(fault_, "{} is damaged: its {} is not one number", name_, attribute);
  }
  std::uint64_t value = 0;
  check(H5Aread(*found, H5T_STD_U64LE, &value));
  return value;
}

std::string Hdf5File::text(const char* attribute) const {
  const auto lock = enter_library();
  const Handle found = own(H5Aopen(id_, attribute, H5P_DEFAULT));
  std::string value(H5Aget_storage_size(*found), '\0');
  check(H5Aread(*found, *own(H5Aget_type(*found)), value.data()));
  return value.substr(0, value.find('\0'));
}

void Hdf5File::write(const std::string& dataset, std::span<const std::byte> bytes, std::size_t width) {
  const auto lock = enter_library();
  const hsize_t count = bytes.size() / width;
  const Handle space = own(H5Screate_simple(1, &count, nullptr));
  const Handle link = own(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(*link, 1));
  const Handle creation = own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_fill_time(*creation, H5D_FILL_TIME_NEVER));
  Handle made =
      own(H5Dcreate2(id_, dataset.c_str(), unsigned_type(width), *space, *link, *creation, H5P_DEFAULT));
  if (count > 0) check(H5Dwrite(*made, unsigned_type(width), H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  check(made.close());
}

bool Hdf5File::has(const std::string& dataset) const {
  const auto lock = enter_library();
  return check(H5Lexists(id_, dataset.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::uint64_t> Hdf5File::numbers(const std::string& dataset) const {
  const auto lock = enter_library();
  const Handle found = own(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT));
  std::vector<std::uint64_t> values(
      static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(*own(H5Dget_space(*found))))));
  if (!values.empty()) check(H5Dread(*found, H5T_STD_U64LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

Hdf5File::Extent Hdf5File::extent(const std::string& dataset) const {
  const auto lock = enter_library();
  const Handle found = own(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT));
  const Extent extent{H5Dget_offset(*found), H5Dget_storage_size(*found)};
  if (extent.offset == HADDR_UNDEF && extent.bytes > 0) {
    fail(fault_, "{} has been repacked or is damaged: {} is not contiguous", name_, dataset);
  }
  return extent;
}

}  // namespace shardblast
