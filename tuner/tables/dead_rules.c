#include "tables/dead_rules.h"

#include "base/json_file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "tables/rule_index.h"

#include <limits.h>
#include <string.h>

/* n nodes with at most p ranks on one hold from n + p - 1 to n * p ranks. */
static const char *contradiction(const rule *r)
{
    if (r->ranks.high - r->nodes.low + 1 < r->ppn.low)
        return "its nodes and ppn make more ranks than it allows";
    if (min64(r->nodes.high, INT_MAX) * min64(r->ppn.high, INT_MAX) < r->ranks.low)
        return "its nodes and ppn make fewer ranks than it asks for";
    if (r->l3s.low > min64(r->ppn.high, r->ranks.high))
        return "it asks for more L3 domains in use than ranks on a node";
    return NULL;
}

/* Whether `earlier` runs wherever `later` could, the order of reduction aside. */
static bool runs_in_place_of(const rule *earlier, const rule *later)
{
    const char *lanes = earlier->use.transfer.lanes;
    bool lanes_exist = !lanes || !strcmp(lanes, "mpi") || lanes == later->use.transfer.lanes ||
                       later->nodes.high == 1;
    return choice_equal(&earlier->use, &later->use) ||
           (lanes_exist && !earlier->use.algorithm->obstacle);
}

/* A rule that promises an order of reduction still serves the calls that need one. */
static bool may_keep_more_order(const rule *later, const rule *earlier)
{
    return collective_reduces(later->collective) && !choice_equal(&earlier->use, &later->use) &&
           (later->use.algorithm->order || choice_is_host(&later->use));
}

typedef struct {
    const rule *first, *last;
    bool order_may_differ;
} shadow;

/* Walks up through the rule's sizes, from one earlier rule that takes them to the next. */
static bool is_shadowed(rule_index *index, const rule *r, shadow *s)
{
    *s = (shadow){0};
    for (rule probe = *r;; probe.bytes.low = s->last->bytes.high + 1) {
        probe.bytes.high = probe.bytes.low;
        const rule *earlier = NULL;
        do
            earlier = rule_index_next(index, rule_covers, &probe, earlier);
        while (earlier != r && !runs_in_place_of(earlier, r));
        if (earlier == r)
            return false;
        *s = (shadow){s->first ? s->first : earlier, earlier,
                      s->order_may_differ || may_keep_more_order(r, earlier)};
        if (earlier->bytes.high >= r->bytes.high)
            return true;
    }
}

static char *describe_shadow(const shadow *s)
{
    const char *exception =
        s->order_may_differ ? ", except for a non-commutative operator or TUTTI_REPRODUCIBLE" : "";
    if (s->first == s->last)
        return format_text("the rule on line %d takes all of its calls%s", s->first->line,
                           exception);
    return format_text("earlier rules, such as those on lines %d and %d, take all of its calls%s",
                       s->first->line, s->last->line, exception);
}

void find_dead_rules(const table *t, json_t *warnings)
{
    rule_index *index = rule_index_create(t);
    for (int i = 0; i < t->rule_count; i++) {
        const rule *r = &t->rules[i];
        shadow s;
        const char *impossible = contradiction(r);
        if (!impossible && !is_shadowed(index, r, &s))
            continue;
        char *cause = impossible ? copy_text(impossible) : describe_shadow(&s);
        char *text = format_text("%s:%d: this %s rule can never match: %s", r->origin, r->line,
                                 collective_names[r->collective], cause);
        json_array_append_new(warnings, json_text(text));
        free(text);
        free(cause);
    }
    rule_index_destroy(index);
}
