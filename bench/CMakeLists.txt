tutti_add_test_folders()
