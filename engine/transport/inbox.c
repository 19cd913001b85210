#include "transport/inbox.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_BUCKETS = 256 };

typedef struct {
    arrival arrival;
    char bytes[];
} parked_copy;

static inbox_entry **buckets;
static size_t bucket_count, entry_count;

static inbox_entry **bucket_of(int peer, message_key key)
{
    uint64_t hash =
        hash_mix(key.channel + ((uint64_t)peer << 40), ((uint64_t)key.call << 20) + key.ordinal);
    return &buckets[hash & (bucket_count - 1)];
}

static bool matches(const inbox_entry *e, int peer, message_key key)
{
    return e->peer == peer && e->key.ordinal == key.ordinal && e->key.call == key.call &&
           e->key.channel == key.channel;
}

static void link_entry(inbox_entry *e)
{
    inbox_entry **bucket = bucket_of(e->peer, e->key);
    e->next = *bucket;
    *bucket = e;
}

static void grow(void)
{
    inbox_entry **old = buckets;
    size_t old_count = bucket_count;
    bucket_count = old_count ? 2 * old_count : FIRST_BUCKETS;
    buckets = NEW_ARRAY(inbox_entry *, bucket_count);
    for (size_t i = 0; i < old_count; i++) {
        for (inbox_entry *e; (e = old[i]); link_entry(e))
            old[i] = e->next;
    }
    free(old);
}

static void add(inbox_entry *e)
{
    if (unlikely(entry_count++ == bucket_count))
        grow();
    link_entry(e);
}

static inbox_entry *take(inbox_entry **at)
{
    inbox_entry *e = *at;
    *at = e->next;
    entry_count--;
    return e;
}

static void retire(message *m)
{
    --*m->incomplete;
    if (!m->receives)
        return;
    inbox_entry **at = bucket_of(m->entry.peer, m->entry.key);
    while (*at != &m->entry)
        at = &(*at)->next;
    take(at);
}

void message_advance(message *m, size_t length)
{
    m->pending -= m->length ? length : 1;
    if (!m->pending)
        retire(m);
}

void message_abandon(message *m)
{
    if (m->pending)
        retire(m);
    m->pending = 0;
}

static void check_fit(const message *m, const envelope *e)
{
    if (unlikely(e->total != m->length))
        fatal("rank %d sent %" PRIu64 " bytes where %zu were expected: the ranks disagree on a "
              "collective's arguments",
              m->entry.peer, e->total, m->length);
    if (unlikely(e->offset > m->length || e->length > m->length - e->offset ||
                 e->length > m->pending || !m->pending))
        fatal("rank %d sent a piece that is no part of its message", m->entry.peer);
}

message *inbox_find(int peer, const envelope *e)
{
    if (!entry_count)
        return NULL;
    for (inbox_entry *at = *bucket_of(peer, e->key); at; at = at->next) {
        if (matches(at, peer, e->key) && !at->parked) {
            check_fit((message *)at, e);
            return (message *)at;
        }
    }
    return NULL;
}

void inbox_park(int peer, arrival *a)
{
    a->entry = (inbox_entry){.key = a->envelope.key, .peer = peer, .parked = true};
    add(&a->entry);
}

static void copy_into(message *m, const envelope *e, const void *bytes)
{
    if (e->length)
        memcpy(m->data + e->offset, bytes, e->length);
    message_advance(m, e->length);
}

static void claim_copy(arrival *a, message *m)
{
    if (m)
        copy_into(m, &a->envelope, ((parked_copy *)a)->bytes);
    free(a);
}

void inbox_deliver(port *p, int peer, const envelope *e, const void *bytes)
{
    message *m = inbox_find(peer, e);
    if (m) {
        copy_into(m, e, bytes);
        return;
    }
    parked_copy *copy = reallocate(NULL, 1, sizeof *copy + e->length);
    copy->arrival = (arrival){.envelope = *e, .port = p, .claim = claim_copy};
    if (e->length)
        memcpy(copy->bytes, bytes, e->length);
    inbox_park(peer, &copy->arrival);
}

static inbox_entry **find_arrival(const message *m)
{
    inbox_entry **at = bucket_of(m->entry.peer, m->entry.key);
    while (*at && !((*at)->parked && matches(*at, m->entry.peer, m->entry.key)))
        at = &(*at)->next;
    return *at ? at : NULL;
}

void inbox_post(message *m)
{
    add(&m->entry);
    /* A claim may change the table, so each search starts afresh. */
    for (inbox_entry **at; (at = find_arrival(m));) {
        arrival *a = (arrival *)*at;
        check_fit(m, &a->envelope);
        take(at);
        a->claim(a, m);
    }
}

void inbox_discard_arrivals(const port *p)
{
    for (size_t i = 0; i < bucket_count; i++) {
        for (inbox_entry **at = &buckets[i]; *at;) {
            if ((*at)->parked && ((arrival *)*at)->port == p) {
                arrival *a = (arrival *)take(at);
                a->claim(a, NULL);
            } else {
                at = &(*at)->next;
            }
        }
    }
}

void inbox_visit_receives(void (*visit)(const message *m))
{
    for (size_t i = 0; i < bucket_count; i++) {
        for (inbox_entry *e = buckets[i]; e; e = e->next) {
            if (!e->parked)
                visit((message *)e);
        }
    }
}

void inbox_release(void)
{
    free(buckets);
    buckets = NULL;
    bucket_count = entry_count = 0;
}
