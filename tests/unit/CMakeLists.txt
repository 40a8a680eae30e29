add_test_program(unit)
target_link_libraries(unit_tests PRIVATE ZLIB::ZLIB)
target_link_libraries(unit_tests PRIVATE SQLite::SQLite3)
