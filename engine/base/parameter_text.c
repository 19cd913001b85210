#include "base/parameter_text.h"

#include "base/intern.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/units.h"

#include <inttypes.h>

static bool set_parse(const parameter *p, const char *text, int64_t *value, failure *why)
{
    pieces members = pieces_of(same_name(text, "none") ? "" : text, "+");
    bool parsed = *skip_spaces(text) || fail(why, "it has no value; write none for the empty set");
    *value = 0;
    for (int i = 0, bit; parsed && i < members.count; i++)
        if ((parsed = name_parse("value", p->names, members.at[i], &bit, why)))
            *value |= (int64_t)1 << bit;
    pieces_release(&members);
    return parsed;
}

static bool value_parse(const parameter *p, const char *text, int64_t *value, failure *why)
{
    bool truth = false;
    int index = 0;
    switch (p->type) {
    case PARAMETER_BOOL:
        if (!boolean_parse(text, &truth, why))
            return false;
        *value = truth;
        return true;
    case PARAMETER_CHOICE:
        if (!name_parse("value", p->names, text, &index, why))
            return false;
        *value = index;
        return true;
    case PARAMETER_SET:
        return set_parse(p, text, value, why);
    default:
        if (p->type == PARAMETER_BYTES ? !bytes_parse(text, value, why)
                                       : !integer_parse(text, 0, RANGE_INFINITY, value, why))
            return false;
        return range_holds((range){p->min, p->max}, *value) ||
               fail(why, QUOTED " is out of range: %s", text, parameter_domain(p));
    }
}

bool parameter_parse(const parameter *p, const char *text, int64_t *value, failure *why)
{
    int64_t parsed = PARAMETER_AUTO;
    if (!(p->allows_auto && same_name(text, "auto")) && !value_parse(p, text, &parsed, why))
        return fail_within(why, "%s: ", p->name);
    *value = parsed;
    return true;
}

static const char *members_format(const parameter *p, int64_t set, const char *separator)
{
    char *members = NULL;
    for (int bit = 0; p->names[bit]; bit++)
        if (set >> bit & 1)
            list_append(&members, separator, p->names[bit]);
    return members ? intern_and_free(members) : intern("none");
}

const char *parameter_format(const parameter *p, int64_t value)
{
    if (value == PARAMETER_AUTO)
        return intern("auto");
    switch (p->type) {
    case PARAMETER_BYTES:
        return intern(bytes_format(value).text);
    case PARAMETER_BOOL:
        return intern(value ? "true" : "false");
    case PARAMETER_CHOICE:
        return intern(p->names[value]);
    case PARAMETER_SET:
        return members_format(p, value, "+");
    default:
        return intern_and_free(format_text("%" PRId64, value));
    }
}

static char *values_format(const parameter *p)
{
    switch (p->type) {
    case PARAMETER_BYTES:
        return copy_text(bytes_range_format((range){p->min, p->max}).text);
    case PARAMETER_BOOL:
        return copy_text("true, false");
    case PARAMETER_CHOICE:
        return copy_text(members_format(p, INT64_MAX, ", "));
    case PARAMETER_SET:
        return format_text("any of %s, none", members_format(p, INT64_MAX, "+"));
    default:
        return copy_text(integer_range_format((range){p->min, p->max}).text);
    }
}

const char *parameter_domain(const parameter *p)
{
    char *domain = values_format(p);
    if (p->allows_auto)
        list_append(&domain, " or ", "auto");
    return intern_and_free(domain);
}
