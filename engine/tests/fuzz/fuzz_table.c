/* Any text is either refused with its line, or is a table whose written form reads back to the same
 * rules. */
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

static void require_same_rules(const table *a, const table *b)
{
    if (a->rule_count != b->rule_count)
        abort();
    for (int i = 0; i < a->rule_count; i++)
        if (!rule_covers(&a->rules[i], &b->rules[i]) || !rule_covers(&b->rules[i], &a->rules[i]) ||
            !choice_equal(&a->rules[i].use, &b->rules[i].use))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    table_file first, second;
    failure why;
    if (!table_file_parse("f", (const char *)data, size, &first, &why)) {
        if (strncmp(why.text, "f:", 2) != 0 || strtol(why.text + 2, NULL, 10) < 1)
            abort();
        return 0;
    }
    char *text = table_file_format(&first);
    if (!table_file_parse("f", text, strlen(text), &second, &why) || second.count != first.count)
        abort();
    for (int i = 0; i < first.count; i++)
        require_same_rules(&first.tables[i], &second.tables[i]);
    free(text);
    table_file_release(&first);
    table_file_release(&second);
    return 0;
}
