add_test_program(kernel)
