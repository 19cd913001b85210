tutti_test_program(network-messages SOURCES messages.c job.c LIBRARIES tutti-runtime)
