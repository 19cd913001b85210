tutti_unit_test(statistics SOURCES statistics.c LIBRARIES tutti-results)
tutti_unit_test(results SOURCES results.c synthetic.c LIBRARIES tutti-results)
tutti_unit_test(compare SOURCES compare.c synthetic.c LIBRARIES tutti-results)
