# httplib::httplib. Debian builds cpp-httplib with Meson, which leaves only a pkg-config file; its CMake build, as in
# conda-forge, leaves only a CMake package.
find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)
  pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib>=0.11.4)
  add_library(httplib::httplib ALIAS PkgConfig::HTTPLIB)
elseif(HTTPLIB_IS_USING_NON_BLOCKING_GETADDRINFO)
  target_link_libraries(httplib::httplib INTERFACE anl) # which has getaddrinfo_a() before glibc 2.34
endif()
