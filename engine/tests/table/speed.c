/* Times loading and deciding, for tables whose rules all differ in size alone: the worst case. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "table/selector.h"
#include "topology/machine.h"

#include <stdio.h>
#include <string.h>

enum { BYTES_PER_RULE = 64, DECISIONS = 1000000, REPEATS = 5 };

static double load_ms(const table_file *file)
{
    char *text = table_file_format(file);
    int64_t best = INT64_MAX;
    for (int i = 0; i < REPEATS; i++) {
        table_file again;
        failure why;
        int64_t start = clock_ns();
        if (!table_file_parse("table", text, strlen(text), &again, &why))
            fatal("%s", why.text);
        best = min64(best, clock_ns() - start);
        table_file_release(&again);
    }
    free(text);
    return (double)best / NS_PER_MS;
}

/* Each call takes one of `sizes` sizes at random, spread over the whole table. */
static double decision_ns(const table *t, const layout *l, int64_t sizes)
{
    selector *s = selector_create(&t, 1, NULL, NULL, NULL);
    call_signature call = {BCAST, .layout = l, .element_bytes = 1};
    int64_t best = INT64_MAX, gap = (int64_t)t->rule_count * BYTES_PER_RULE / sizes;
    uint64_t seed = 1;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        int64_t start = clock_ns();
        for (int i = 0; i < DECISIONS; i++) {
            call.bytes = gap * (int64_t)((random_next(&seed) >> 32) * (uint64_t)sizes >> 32);
            selector_decide(s, &call);
        }
        best = min64(best, clock_ns() - start);
    }
    selector_destroy(s);
    return (double)best / DECISIONS;
}

int main(void)
{
    static const int counts[] = {10, 1000, 10000};
    failure why;
    layout *l = layout_pretend(NULL, 1, 2, &why);
    puts(" rules   load ms   ns a decision: 10 sizes   a size for each rule");
    for (int i = 0; i < COUNT_OF(counts); i++) {
        table_file file = {0};
        table *t = table_file_add(&file, (machine_kind){0});
        for (int64_t k = 0; k < counts[i]; k++) {
            rule r = rule_for(BCAST, choice_default(algorithm_at(BCAST, (int)(k % 2))));
            r.bytes = (range){k * BYTES_PER_RULE, (k + 1) * BYTES_PER_RULE - 1};
            table_append(t, &r);
        }
        printf("%6d %9.2f %25.1f %22.1f\n", counts[i], load_ms(&file), decision_ns(t, l, 10),
               decision_ns(t, l, counts[i]));
        table_file_release(&file);
    }
    layout_destroy(l);
    return 0;
}
