add_test_program(kernel alignment_test.cpp protein_scan_test.cpp real_math_test.cpp reference_test.cpp
                 seed_scan_test.cpp)
