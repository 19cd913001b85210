#include "plan/traffic.h"

static void count_transfers(traffic_count *count, int64_t length, int64_t times)
{
    *(length ? &count->messages : &count->signals) += times;
    count->bytes += length * times;
}

void traffic_add(traffic *t, const layout *l, int rank, const plan *p)
{
    int64_t passes = 1;
    for (int i = 0, repeat_end = -1; i < p->step_count; i++) {
        const plan_step *step = &p->steps[i];
        if (step->kind == STEP_REPEAT) {
            passes = step->length;
            repeat_end = i + step->count;
        }
        if (!step_is_outgoing(step->kind))
            continue;
        int64_t times = i <= repeat_end ? passes : 1;
        int count;
        const int32_t *peers = step_peers(p, step, &count);
        count_transfers(&t->total, step->length, times * count);
        for (int k = 0; k < count; k++) {
            for (level_id level = 0;
                 level < LEVEL_COUNT && !layout_shares(l, level, rank, peers[k]); level++)
                count_transfers(&t->across[level], step->length, times);
        }
    }
}
