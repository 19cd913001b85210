#include "mpi/serve.h"

#include "base/memory.h"
#include "runtime/world.h"

/* Beside a collective on more ranks than this, an allocation costs nothing. */
enum { MAX_RANKS_ON_STACK = 256 };

typedef struct {
    int64_t *allocated;
    int64_t on_stack[MAX_RANKS_ON_STACK * LIST_ENTRIES_PER_RANK];
} list_room;

static int64_t *room_for_lists(list_room *room, const arguments *a, const team *t)
{
    room->allocated = t && t->size > MAX_RANKS_ON_STACK && collective_is_ragged(a->collective)
                          ? NEW_ARRAY(int64_t, (int64_t)t->size * LIST_ENTRIES_PER_RANK)
                          : NULL;
    return room->allocated ? room->allocated : room->on_stack;
}

int serve_untranslated(const arguments *a, const team *t, form_id form, const translation *tr,
                       handover *h)
{
    /* The host would look for this only once its peers had come, and they may be in the engine. */
    if (tr && tr->sizes_differ)
        return host_raise(a->comm, MPI_ERR_TRUNCATE);
    const char *reason = tr  ? "invalid arguments"
                         : t ? t->host_reason
                             : "the engine is not running";
    handover_begin(h, t, collective_names[a->collective], form, 0, reason);
    return TO_HOST;
}

bool must_gather(team *t, collective_id collective)
{
    return runtime.settings.reproducible && collective_reduces(collective) &&
           !world.device_buffers && team_layout(t);
}

int serve_ragged(const arguments *a, handover *h)
{
    list_room room;
    team *t = team_of(a->comm);
    int result = serve_with_lists(a, t, room_for_lists(&room, a, t), h);
    free(room.allocated);
    return result;
}

void make_task(const arguments *a, team *t, const translation *tr, prepared *plan, task *k)
{
    handover h = {0};
    if (!plan)
        hand_to_host(t, &tr->call.key, "the host moves the data and the engine reduces it", &h);
    task_create(k, a, tr, t, plan);
    handover_end(&h, MPI_SUCCESS);
}

int serve_later(const arguments *a, form_id form, hint_wish wish, task *k, handover *h)
{
    team *t = team_of(a->comm);
    if (!t || t->inter)
        return serve_untranslated(a, t, form, NULL, h);
    list_room room;
    translation tr;
    int result;
    if (translate(a, t, form, room_for_lists(&room, a, t), &tr)) {
        if (form == FORM_PERSISTENT)
            tr.call.key.hint = (uint8_t)hint_agree(t, wish, t->hint);
        prepared *plan;
        if ((result = decide_later(a, t, &tr, &plan, h)) == MPI_SUCCESS)
            make_task(a, t, &tr, plan, k);
    } else {
        result = serve_untranslated(a, t, form, &tr, h);
    }
    free(room.allocated);
    return result;
}
