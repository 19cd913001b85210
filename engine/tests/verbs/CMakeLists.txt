if(NOT TUTTI_HAVE_VERBS)
  return()
endif()

# The driver alone: pair.c stands in for the network's core.
file(GLOB driver CONFIGURE_DEPENDS ../../transport/verbs/*.c)
tutti_test_program(test-verbs-protocols SOURCES protocols.c pair.c ${driver} ../../transport/inbox.c
                   LIBRARIES tutti-core PkgConfig::VERBS PkgConfig::CMOCKA)
target_link_options(test-verbs-protocols PRIVATE -Wl,--wrap=ibv_reg_mr_iova2)
