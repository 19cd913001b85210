/* Expressions over the ranks' inputs. Equal expressions have equal numbers, and number r is rank
 * r's own input. */
#pragma once

#include "plan/problem.h"

typedef int32_t term_id;

enum { TERM_UNSET = -1 };

typedef struct {
    term_id left, right;
    int low, high;         /* the least and greatest rank in it */
    int operands;          /* stops growing once it exceeds the number of ranks */
    reduction_order order; /* the strongest that it keeps */
    bool known_distinct;   /* no rank is in it twice */
    term_id first_use;     /* the latest term that has this one on its left, or 0 */
    term_id next_use;      /* the previous term with the same left side, or 0 */
} term;

typedef struct {
    term *items;
    int count, capacity, ranks;
} term_table;

term_table terms_create(int ranks);
void terms_release(term_table *t);

term_id terms_combine(term_table *t, term_id left, term_id right);

/* Whether the term has each of the ranks `low` to `high` once, and no other. */
bool term_covers(term_table *t, term_id id, int low, int high);

/* Such as "((0 1) 2)", cut short where it is long. */
typedef struct {
    char text[160];
} term_text;

term_text term_describe(const term_table *t, term_id id);
