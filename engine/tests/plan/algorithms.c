/* Proves every registered algorithm for 1 to 33 ranks.
 * Usage: test-proofs [COLLECTIVE|all [ALGORITHM|all [CASES [SEED]]]] */
#include "algorithms/prove.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool selected(int argc, char **argv, int index, const char *name)
{
    return argc <= index || !strcmp(argv[index], "all") || !strcmp(argv[index], name);
}

static bool prove(const algorithm *a, const survey *scope)
{
    survey_result result;
    failure why;
    bool ok = prove_algorithm(a, scope, &result, &why);
    printf("%s %s %s", ok && result.proved ? "ok    " : "FAILED", collective_names[a->collective],
           a->name);
    if (ok) {
        printf(": %" PRId64 " calls\n", result.proved);
        return result.proved > 0;
    }
    for (int i = 0; i < a->parameter_count; i++)
        printf(" %s=%" PRId64, a->parameters[i].name, result.culprit.values[i]);
    printf("\n  %s\n", why.text);
    return false;
}

int main(int argc, char **argv)
{
    survey scope = {.min_ranks = 1,
                    .max_ranks = 33,
                    .cases = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 12,
                    .seed = argc > 4 ? strtoull(argv[4], NULL, 10) : 1};
    int tried = 0, failed = 0;
    for (collective_id c = 0; c < COLLECTIVE_COUNT; c++) {
        const algorithm *a;
        for (int i = 0; (a = algorithm_at(c, i)); i++) {
            if (selected(argc, argv, 1, collective_names[c]) && selected(argc, argv, 2, a->name)) {
                tried++;
                failed += !prove(a, &scope);
            }
        }
    }
    printf("%d of %d algorithms proved\n", tried - failed, tried);
    return failed || !tried;
}
