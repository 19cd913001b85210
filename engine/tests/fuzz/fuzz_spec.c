/* The input is a value of TUTTI_USE. Each SPEC that is accepted reads back from its written form.
 */
#include "table/overrides.h"
#include "table/spec.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    table t = {0};
    failure why;
    overrides_parse(text, &t, &why);
    for (int i = 0; i < t.rule_count; i++) {
        char *spec = spec_format(&t.rules[i].use);
        choice again;
        if (!spec_parse(spec, t.rules[i].collective, &again, &why) ||
            !choice_equal(&again, &t.rules[i].use))
            abort();
        free(spec);
    }
    table_release(&t);
    free(text);
    return 0;
}
