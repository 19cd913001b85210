/* The spelling of lane sets. Whether a lane exists is known only in a job. */
#include "table/spec.h"

#include "base/intern.h"
#include "base/memory.h"
#include "base/names.h"

#include <string.h>

#define DIGITS "0123456789"
#define DEVICE_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.-"

enum { KIND_MPI, KIND_AUTO, KIND_TCP, KIND_VERBS, MAX_DEVICE_BYTES = 64, MAX_NUMBER_DIGITS = 3 };

static const char *const kinds[] = {"mpi", "auto", "tcp", "verbs", NULL};

static const char *skip_number(const char *text, char mark)
{
    size_t digits = *text == mark ? strspn(text + 1, DIGITS) : 0;
    return digits && digits <= MAX_NUMBER_DIGITS ? text + 1 + digits : text;
}

static bool device_is_valid(int kind, const char *device)
{
    size_t length = strspn(device, kind == KIND_TCP ? DEVICE_CHARACTERS ":" : DEVICE_CHARACTERS);
    const char *rest = device + length;
    if (kind == KIND_VERBS && (rest = skip_number(rest, ':')) == device + length)
        return false;
    return length && length <= MAX_DEVICE_BYTES && !*skip_number(rest, '@');
}

/* Device names keep their case, since the kernel's do. */
static const char *lane_parse(const char *text, failure *why)
{
    pieces parts = pieces_of(text, "/");
    int kind = parts.count ? name_find(kinds, parts.at[0]) : -1;
    const char *lane = NULL;
    if (parts.count == 1 && (kind == KIND_MPI || kind == KIND_AUTO))
        lane = intern(kinds[kind]);
    else if (parts.count == 2 && kind >= KIND_TCP && device_is_valid(kind, parts.at[1]))
        lane = intern_and_free(format_text("%s/%s", kinds[kind], parts.at[1]));
    else
        failure_set(why,
                    QUOTED " is not a lane: write mpi, auto, tcp/IFACE or verbs/DEVICE:PORT, with "
                           "@K for a further path",
                    text);
    pieces_release(&parts);
    return lane;
}

static bool lanes_parse(const pieces *written, const char **lanes, failure *why)
{
    if (written->count < 1 || written->count > MAX_LANES)
        return fail(why, "%d lanes are named, and a set holds 1 to %d", written->count, MAX_LANES);
    for (int i = 0; i < written->count; i++) {
        if (!(lanes[i] = lane_parse(written->at[i], why)))
            return false;
        if (written->count > 1 && !strcmp(lanes[i], kinds[KIND_AUTO]))
            return fail(why, "auto stands for a whole set, so it goes alone");
        for (int earlier = 0; earlier < i; earlier++)
            if (lanes[earlier] == lanes[i])
                return fail(why, "%s is named twice; add @1 for a further path", lanes[i]);
    }
    return true;
}

const char *lane_set_parse(const char *text, failure *why)
{
    pieces written = pieces_of(text, "+,");
    const char *lanes[MAX_LANES];
    char *set = NULL;
    if (lanes_parse(&written, lanes, why))
        for (int i = 0; i < written.count; i++)
            list_append(&set, "+", lanes[i]);
    pieces_release(&written);
    return intern_and_free(set);
}
