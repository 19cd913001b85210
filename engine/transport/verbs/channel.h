/* Completion queues that can be slept on. */
#pragma once

#include <fcntl.h>
#include <infiniband/verbs.h>
#include <stdbool.h>

static inline bool never_block_on(int descriptor)
{
    return fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK) == 0;
}

/* Returns NULL, with errno, on failure; *channel may then still need destroying. */
static inline struct ibv_cq *completions_create(struct ibv_context *context, int depth,
                                                struct ibv_comp_channel **channel)
{
    *channel = ibv_create_comp_channel(context);
    if (!*channel || !never_block_on((*channel)->fd))
        return NULL;
    return ibv_create_cq(context, depth, NULL, *channel, 0);
}

static inline void completions_destroy(struct ibv_cq *completions, struct ibv_comp_channel *channel)
{
    if (completions)
        ibv_destroy_cq(completions);
    if (channel)
        ibv_destroy_comp_channel(channel);
}

/* Only later completions make the channel readable, so poll once more before sleeping. */
static inline void completions_arm(struct ibv_cq *completions)
{
    struct ibv_cq *source;
    void *unused;
    while (!ibv_get_cq_event(completions->channel, &source, &unused))
        ibv_ack_cq_events(source, 1);
    ibv_req_notify_cq(completions, 0);
}
