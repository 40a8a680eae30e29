add_test_program(unit)
target_link_libraries(unit_tests PRIVATE PkgConfig::ARCHIVE SQLite::SQLite3)
