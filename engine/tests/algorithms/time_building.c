/* Times building one rank's plan at 10,000 and 100,000 ranks, for every algorithm at its defaults.
 * Each figure is the greater of the root's and a middle rank's. Linear growth is a factor of 10. */
#include "tests/algorithms/calls.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <stdio.h>

enum { FEWER_RANKS = 10000, MORE_RANKS = 100000, PPN = 100, BYTES = 1024, TRIES = 5 };

typedef struct {
    double microseconds, kibibytes;
} cost;

static int64_t best_build_ns(const choice *c, const problem *p, plan *out)
{
    int64_t best = INT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        int64_t start = clock_ns();
        choice_build(c, p, out);
        best = min64(best, clock_ns() - start);
    }
    return best;
}

static cost cost_at(const algorithm *a, int ranks)
{
    sample_call call = sample_call_of(a->collective, ranks, PPN, BYTES);
    choice c = choice_default(a);
    plan built = {0};
    int64_t ns = 0, bytes = 0;
    for (call.problem.rank = 0; call.problem.rank < ranks; call.problem.rank += ranks / 2 + 1) {
        ns = max64(ns, best_build_ns(&c, &call.problem, &built));
        bytes = max64(bytes, plan_memory(&built));
    }
    plan_release(&built);
    sample_call_release(&call);
    return (cost){(double)ns / NS_PER_US, (double)bytes / KIB};
}

int main(void)
{
    printf("%-21s %-22s %10s %10s %6s %10s %10s %6s\n", "collective", "algorithm", "us at 10k",
           "at 100k", "growth", "KiB at 10k", "at 100k", "growth");
    for (const algorithm *a = NULL; (a = algorithm_after(a));) {
        cost few = cost_at(a, FEWER_RANKS), many = cost_at(a, MORE_RANKS);
        printf("%-21s %-22s %10.1f %10.1f %6.1f %10.1f %10.1f %6.1f\n",
               collective_names[a->collective], a->name, few.microseconds, many.microseconds,
               many.microseconds / few.microseconds, few.kibibytes, many.kibibytes,
               many.kibibytes / few.kibibytes);
    }
    return 0;
}
