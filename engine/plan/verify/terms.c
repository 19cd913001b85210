#include "plan/verify/terms.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

term_table terms_create(int ranks)
{
    term_table t = {.count = ranks, .ranks = ranks};
    RESERVE(term, t.items, t.capacity, 2 * ranks);
    for (int r = 0; r < ranks; r++)
        t.items[r] = (term){
            .low = r, .high = r, .operands = 1, .order = ORDER_CANONICAL, .known_distinct = true};
    return t;
}

void terms_release(term_table *t)
{
    free(t->items);
}

static reduction_order order_of_pair(const term *left, const term *right)
{
    if (left->order == ORDER_ANY || right->order == ORDER_ANY || left->high + 1 != right->low)
        return ORDER_ANY;
    bool canonical = left->order == ORDER_CANONICAL && right->order == ORDER_CANONICAL &&
                     left->operands == power_of_two_below(left->operands + right->operands - 1);
    return canonical ? ORDER_CANONICAL : ORDER_RANKS;
}

term_id terms_combine(term_table *t, term_id left, term_id right)
{
    for (term_id use = t->items[left].first_use; use; use = t->items[use].next_use) {
        if (t->items[use].right == right)
            return use;
    }
    RESERVE(term, t->items, t->capacity, t->count + 1);
    term *a = &t->items[left], *b = &t->items[right];
    reduction_order order = order_of_pair(a, b);
    t->items[t->count] = (term){.left = left,
                                .right = right,
                                .low = (int)min64(a->low, b->low),
                                .high = (int)max64(a->high, b->high),
                                .operands = (int)min64(a->operands + b->operands, t->ranks + 1),
                                .order = order,
                                .known_distinct = order != ORDER_ANY,
                                .next_use = a->first_use};
    return a->first_use = t->count++;
}

static bool mark_once(const term_table *t, term_id id, bool *seen)
{
    if (id >= t->ranks)
        return mark_once(t, t->items[id].left, seen) && mark_once(t, t->items[id].right, seen);
    bool first = !seen[id];
    seen[id] = true;
    return first;
}

bool term_covers(term_table *t, term_id id, int low, int high)
{
    term *whole = &t->items[id];
    if (whole->low != low || whole->high != high || whole->operands != high - low + 1)
        return false;
    if (!whole->known_distinct) {
        bool *seen = NEW_ARRAY(bool, t->ranks);
        whole->known_distinct = mark_once(t, id, seen);
        free(seen);
    }
    return whole->known_distinct;
}

/* Returns false once the text is full. */
static bool append(term_text *out, const char *word)
{
    static const char ellipsis[] = "...";
    size_t used = strlen(out->text);
    bool fits = used + strlen(word) + sizeof ellipsis <= sizeof out->text;
    snprintf(out->text + used, sizeof out->text - used, "%s", fits ? word : ellipsis);
    return fits;
}

static bool append_term(const term_table *t, term_id id, term_text *out)
{
    if (id >= t->ranks)
        return append(out, "(") && append_term(t, t->items[id].left, out) && append(out, " ") &&
               append_term(t, t->items[id].right, out) && append(out, ")");
    char number[sizeof "-2147483648"];
    snprintf(number, sizeof number, "%d", id);
    return append(out, number);
}

term_text term_describe(const term_table *t, term_id id)
{
    term_text out = {""};
    append_term(t, id, &out);
    return out;
}
