#include "base/names.h"

#include "base/intern.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <ctype.h>
#include <string.h>

enum { MAX_COMPARED = 48, MIN_SHARED_PREFIX = 4 };

static size_t space_length(const char *text)
{
    if (*text && strchr(" \t\r\n", *text))
        return 1;
    return text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

const char *skip_spaces(const char *text)
{
    while (space_length(text))
        text += space_length(text);
    return text;
}

char *copy_trimmed(const char *text, size_t length)
{
    const char *start = skip_spaces(text), *end = start;
    for (const char *at = start; at < text + length; at = skip_spaces(end))
        end = at + 1;
    return memcpy(allocate((size_t)(end - start) + 1, 1), start, (size_t)(end - start));
}

/* Steps over the next character that counts, and returns it in lower case. */
static int next_letter(const char **text)
{
    while (**text == '_' || **text == '-' || space_length(*text))
        *text += space_length(*text) == 2 ? 2 : 1;
    int letter = (unsigned char)**text;
    *text += letter != 0;
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool same_name(const char *a, const char *b)
{
    int letter;
    while ((letter = next_letter(&a)) == next_letter(&b))
        if (!letter)
            return true;
    return false;
}

int name_find(const char *const *names, const char *text)
{
    for (int i = 0; names[i]; i++)
        if (!strcmp(names[i], text))
            return i;
    for (int i = 0; names[i]; i++)
        if (same_name(names[i], text))
            return i;
    return -1;
}

typedef struct {
    int at[MAX_COMPARED], count;
} letters;

static letters letters_of(const char *text)
{
    letters l = {0};
    while (l.count < MAX_COMPARED && (l.at[l.count] = next_letter(&text)))
        l.count++;
    return l;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static int64_t edit_distance(const letters *a, const letters *b)
{
    int64_t cost[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};
    for (int i = 0; i <= a->count; i++) {
        for (int j = 0; j <= b->count; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = min64(min64(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (a->at[i - 1] != b->at[j - 1]));
            if (i > 1 && j > 1 && a->at[i - 1] == b->at[j - 2] && a->at[i - 2] == b->at[j - 1])
                cost[i][j] = min64(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a->count][b->count];
}

static bool one_starts_the_other(const letters *a, const letters *b)
{
    int64_t shorter = min64(a->count, b->count);
    return shorter >= MIN_SHARED_PREFIX && !memcmp(a->at, b->at, (size_t)shorter * sizeof(int));
}

const char *name_nearest(const char *const *names, const char *text)
{
    letters written = letters_of(text);
    const char *nearest = NULL;
    int64_t least = INT64_MAX;
    for (; *names; names++) {
        letters known = letters_of(*names);
        int64_t distance = edit_distance(&written, &known);
        bool close = 2 * distance <= max64(written.count, known.count) ||
                     one_starts_the_other(&written, &known);
        if (close && distance < least) {
            nearest = *names;
            least = distance;
        }
    }
    return nearest;
}

bool name_parse(const char *what, const char *const *names, const char *text, int *index,
                failure *why)
{
    int found = name_find(names, text);
    if (found >= 0) {
        *index = found;
        return true;
    }
    char *valid = NULL;
    for (int i = 0; names[i]; i++)
        list_append(&valid, ", ", names[i]);
    const char *nearest = name_nearest(names, text);
    if (nearest)
        failure_set(why, "unknown %s " QUOTED "; did you mean '%s'? (valid: %s)", what, text,
                    nearest, valid);
    else
        failure_set(why, "unknown %s " QUOTED " (valid: %s)", what, text, valid ? valid : "none");
    free(valid);
    return false;
}

const char *product_name(const char *text)
{
    char *first_line = copy_trimmed(text, strcspn(text, ",\n")), *name = NULL;
    pieces words = pieces_of(first_line, " \t:");
    for (int i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        if (*word && strcasecmp(word, "version") != 0)
            list_append(&name, " ",
                        word + (word[0] == 'v' && isdigit((unsigned char)word[1]) && word[2]));
    }
    pieces_release(&words);
    free(first_line);
    return intern_and_free(name);
}

bool format_check(const char *found, const char *expected, failure *why)
{
    if (!found)
        return fail(why, "the key 'format' is missing: it should be %s", expected);
    if (same_name(found, expected))
        return true;
    pieces theirs = pieces_of(found, "/"), ours = pieces_of(expected, "/");
    bool newer = theirs.count == 2 && ours.count == 2 && same_name(theirs.at[0], ours.at[0]) &&
                 strtol(theirs.at[1], NULL, 10) > strtol(ours.at[1], NULL, 10);
    pieces_release(&theirs);
    pieces_release(&ours);
    if (newer)
        return fail(why, "the format " QUOTED " needs a newer Tutti: version %s reads %s", found,
                    TUTTI_VERSION, expected);
    return fail(why, "the format is " QUOTED ", where %s is expected", found, expected);
}

pieces pieces_of(const char *text, const char *separators)
{
    pieces p = {0};
    int capacity = 0;
    for (bool more = *skip_spaces(text); more;) {
        size_t length = strcspn(text, separators);
        RESERVE(char *, p.at, capacity, p.count + 1);
        p.at[p.count++] = copy_trimmed(text, length);
        more = text[length];
        text += length + 1;
    }
    return p;
}

void pieces_release(pieces *p)
{
    for (int i = 0; i < p->count; i++)
        free(p->at[i]);
    free(p->at);
    *p = (pieces){0};
}

void list_append(char **list, const char *separator, const char *item)
{
    char *longer = *list ? format_text("%s%s%s", *list, separator, item) : copy_text(item);
    free(*list);
    *list = longer;
}
