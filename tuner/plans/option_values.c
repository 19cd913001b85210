#include "plans/option_values.h"

#include "base/names.h"
#include "base/words.h"

bool collective_set_parse(const char *text, uint32_t *set, failure *why)
{
    if (!text || same_name(text, "all")) {
        *set = (1U << COLLECTIVE_COUNT) - 1;
        return true;
    }
    pieces names = pieces_of(text, ",");
    bool ok = names.count || fail(why, "no collective is named");
    for (int i = 0, index; ok && i < names.count; i++) {
        ok = name_parse("collective", collective_names, names.at[i], &index, why);
        *set |= ok ? 1U << index : 0;
    }
    pieces_release(&names);
    return ok;
}

bool option_integer(const arguments *args, const option *options, int index, range allowed,
                    int64_t *out, failure *why)
{
    const char *text = option_value(args, index);
    return !text || integer_parse(text, allowed.low, allowed.high, out, why) ||
           fail_within(why, "--%s: ", options[index].name);
}
