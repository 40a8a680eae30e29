# libshardblast, and what find_package(shardblast) needs. It exports only the API of include/, so its users need
# none of its dependencies' headers.
include(CMakePackageConfigHelpers)

add_library(shardblast_library SHARED $<TARGET_OBJECTS:shardblast_core>)
add_library(shardblast::shardblast ALIAS shardblast_library)
target_link_libraries(shardblast_library PRIVATE shardblast_core)
target_compile_features(shardblast_library INTERFACE cxx_std_20)
target_include_directories(shardblast_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(shardblast_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/packaging/exports.map)
# The API's structs may change with each minor version.
set_target_properties(
  shardblast_library
  PROPERTIES OUTPUT_NAME shardblast
             EXPORT_NAME shardblast
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             LINKER_LANGUAGE CXX
             LINK_DEPENDS ${PROJECT_SOURCE_DIR}/packaging/exports.map)
write_basic_package_version_file(packaging/shardblastConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS shardblast_library EXPORT shardblast)
install(DIRECTORY include/shardblast TYPE INCLUDE)
install(EXPORT shardblast NAMESPACE shardblast:: FILE shardblastConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/shardblast)
install(FILES ${PROJECT_BINARY_DIR}/packaging/shardblastConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/shardblast)
