#include "base/units.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/names.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define NS_PER_MINUTE (60 * (int64_t)NS_PER_SECOND)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)
#define TOO_LARGE 0x1p63L

enum { THOUSANDS_GROUP = 3 };

typedef struct {
    const char *spellings[7];
    int64_t worth;
} unit;

static const unit byte_units[] = {
    {{"", "B", "byte", "bytes"}, 1},       {{"KiB", "K", "KB", "Ki"}, 1LL << 10},
    {{"MiB", "M", "MB", "Mi"}, 1LL << 20}, {{"GiB", "G", "GB", "Gi"}, 1LL << 30},
    {{"TiB", "T", "TB", "Ti"}, 1LL << 40},
};

static const unit time_units[] = {
    {{"ns"}, 1},
    {{"us", "µs"}, NS_PER_US},
    {{"ms", "msec"}, NS_PER_MS},
    {{"s", "sec", "secs", "second", "seconds"}, NS_PER_SECOND},
    {{"m", "min", "mins", "minute", "minutes"}, NS_PER_MINUTE},
    {{"h", "hr", "hrs", "hour", "hours"}, NS_PER_HOUR},
    {{"d", "day", "days"}, 24 * NS_PER_HOUR},
};

/* Returns 0 for an unknown unit. */
static int64_t worth_of(const unit *units, int count, const char *text, size_t length)
{
    char *word = copy_trimmed(text, length);
    int64_t worth = 0;
    for (int i = 0; i < count && !worth; i++)
        for (const char *const *spelling = units[i].spellings; *spelling; spelling++)
            if (!strcasecmp(word, *spelling))
                worth = units[i].worth;
    free(word);
    return worth;
}

/* Reads a decimal without a minus sign, and returns what follows it or NULL. */
static const char *scan_decimal(const char *text, long double *value)
{
    text = skip_spaces(text);
    text += *text == '+';
    if (!strspn(text + (*text == '.'), DIGITS) || !strncasecmp(text, "0x", 2))
        return NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end;
    *value = strtold_l(text, &end, plain);
    freelocale(plain);
    return skip_spaces(end);
}

/* 1.000 is one or a thousand, depending on who wrote it. */
static bool may_group_thousands(const char *text)
{
    const char *point = strchr(text, '.');
    return point && strspn(point + 1, DIGITS) == THOUSANDS_GROUP;
}

static bool to_whole(const char *text, long double value, int64_t *out, failure *why)
{
    if (value >= TOO_LARGE)
        return fail(why, QUOTED " is too large", text);
    if (value != floorl(value))
        return fail(why, QUOTED " is not a whole number", text);
    *out = (int64_t)value;
    return true;
}

static bool whole_parse(const char *text, int64_t *out, failure *why)
{
    long double value;
    const char *rest = scan_decimal(text, &value);
    if (!rest || *rest || may_group_thousands(text))
        return fail(why, QUOTED " is not a whole number from 0 up, in plain digits", text);
    return to_whole(text, value, out, why);
}

bool integer_parse(const char *text, int64_t min, int64_t max, int64_t *out, failure *why)
{
    if (!whole_parse(text, out, why))
        return false;
    if (!range_holds((range){min, max}, *out))
        return fail(why, "%" PRId64 " is out of range: %s", *out,
                    integer_range_format((range){min, max}).text);
    return true;
}

bool number_parse(const char *text, double *out, failure *why)
{
    long double value;
    const char *rest = scan_decimal(text, &value);
    if (!rest || *rest || value >= TOO_LARGE)
        return fail(why, QUOTED " is not a number from 0 up, such as 12.5", text);
    *out = (double)value;
    return true;
}

bool bytes_parse(const char *text, int64_t *out, failure *why)
{
    long double value;
    const char *rest = scan_decimal(text, &value);
    int64_t worth = rest ? worth_of(byte_units, COUNT_OF(byte_units), rest, strlen(rest)) : 0;
    if (!worth || (worth == 1 && may_group_thousands(text)))
        return fail(why, QUOTED " is not a size such as 4096, 64K or 8MiB", text);
    return to_whole(text, value * (long double)worth, out, why);
}

typedef bool bound_parser(const char *text, int64_t *out, failure *why);

static bool range_parse(const char *text, bound_parser *parse, range *out, failure *why)
{
    static const char *const endless[] = {"inf", ".inf", "infinity", NULL};
    static const char en_dash[] = "\u2013";
    const char *typeset = strstr(text, en_dash), *dash = typeset ? typeset : strchr(text, '-');
    const char *high = !dash ? text : dash + (typeset ? strlen(en_dash) : 1);
    char *low = copy_trimmed(text, dash ? (size_t)(dash - text) : strlen(text));
    out->high = RANGE_INFINITY;
    bool parsed = *low && *skip_spaces(high) && !strchr(high, '-')
                      ? parse(low, &out->low, why) &&
                            (name_find(endless, high) >= 0 || parse(high, &out->high, why))
                      : fail(why, QUOTED " is not a range", text);
    free(low);
    if (!parsed) {
        failure cause = *why;
        return fail(why, "%s (a range is N, A-B or A-inf)", cause.text);
    }
    if (out->low > out->high)
        return fail(why, "the range " QUOTED " is reversed: put the smaller end first", text);
    return true;
}

bool bytes_range_parse(const char *text, range *out, failure *why)
{
    return range_parse(text, bytes_parse, out, why);
}

bool integer_range_parse(const char *text, range *out, failure *why)
{
    return range_parse(text, whole_parse, out, why);
}

bool duration_parse(const char *text, int64_t *ns, failure *why)
{
    long double total = 0, value;
    const char *at = text;
    do {
        const char *rest = scan_decimal(at, &value);
        size_t length = rest ? strcspn(rest, DIGITS ".") : 0;
        int64_t worth = rest ? worth_of(time_units, COUNT_OF(time_units), rest, length) : 0;
        if (rest && !*rest && at == text)
            worth = NS_PER_SECOND;
        if (!worth)
            return fail(why, QUOTED " is not a duration such as 30s, 10m or 1h30m", text);
        total += value * (long double)worth;
        at = rest + length;
    } while (*at);
    return to_whole(text, roundl(total), ns, why);
}

bool percentage_parse(const char *text, double *fraction, failure *why)
{
    long double value;
    const char *rest = scan_decimal(text, &value);
    if (!rest || *rest != '%' || *skip_spaces(rest + 1) || value >= TOO_LARGE)
        return fail(why, QUOTED " is not a percentage with its sign, such as 10%%", text);
    *fraction = (double)(value / 100);
    return true;
}

bool boolean_parse(const char *text, bool *out, failure *why)
{
    static const char *const pairs[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int index = strchr(text, '-') ? -1 : name_find(pairs, text);
    if (index < 0)
        return fail(why, QUOTED " is neither true (1) nor false (0)", text);
    *out = index % 2;
    return true;
}

static unit_text integer_format(int64_t value)
{
    unit_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64, value);
    return out;
}

unit_text bytes_format(int64_t bytes)
{
    int multiple = 0;
    while (bytes && multiple + 1 < COUNT_OF(byte_units) &&
           bytes % byte_units[multiple + 1].worth == 0)
        multiple++;
    unit_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%s", bytes / byte_units[multiple].worth,
             byte_units[multiple].spellings[0]);
    return out;
}

static unit_text range_format(range r, unit_text (*format)(int64_t))
{
    if (r.low == r.high)
        return format(r.low);
    unit_text out;
    snprintf(out.text, sizeof out.text, "%.30s-%.30s", format(r.low).text,
             r.high == RANGE_INFINITY ? "inf" : format(r.high).text);
    return out;
}

unit_text bytes_range_format(range r)
{
    return range_format(r, bytes_format);
}

unit_text integer_range_format(range r)
{
    return range_format(r, integer_format);
}

unit_text duration_format(int64_t ns)
{
    int large = 0;
    while (large + 1 < COUNT_OF(time_units) && ns >= time_units[large + 1].worth)
        large++;
    const unit *whole = &time_units[large];
    unit_text out;
    if (ns < NS_PER_MINUTE) {
        snprintf(out.text, sizeof out.text, "%g%s",
                 round(10 * (double)ns / (double)whole->worth) / 10,
                 ns ? whole->spellings[0] : "s");
        return out;
    }
    const unit *part = whole - 1;
    int64_t parts = llround((double)ns / (double)part->worth), ratio = whole->worth / part->worth;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%s%.0" PRId64 "%s", parts / ratio,
             whole->spellings[0], parts % ratio, parts % ratio ? part->spellings[0] : "");
    return out;
}
