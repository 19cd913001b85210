#include "cli/help.h"

#include "base/memory.h"
#include "base/names.h"

#include <string.h>

enum { PAGE_WIDTH = 80, COMMAND_COLUMN = 11, OPTION_COLUMN = 28 };

/* Fills lines that start at `margin`, where the cursor is. Line breaks in the text are kept. */
static void print_filled(FILE *out, const char *text, int margin)
{
    for (int column = margin; *text;) {
        int length = (int)strcspn(text, " \n");
        if (column > margin && column + 1 + length > PAGE_WIDTH)
            column = fprintf(out, "\n%*s", margin, "") - 1;
        column += fprintf(out, "%s%.*s", column > margin ? " " : "", length, text);
        text += length;
        if (*text == '\n' && text[1])
            column = fprintf(out, "\n%*s", margin, "") - 1;
        text += *text != '\0';
    }
    fputc('\n', out);
}

static void print_entry(FILE *out, const char *term, const char *text, int margin)
{
    int used = fprintf(out, "  %s", term);
    if (used + 2 > margin)
        fprintf(out, "\n%*s", margin, "");
    else
        fprintf(out, "%*s", margin - used, "");
    print_filled(out, text, margin);
}

char *usage_of(const command *c)
{
    char *usage = format_text("%stutti %s", c->needs_launcher ? "mpiexec -n N " : "", c->name);
    if (c->operands)
        list_append(&usage, " ", c->operands);
    bool has_optional = false;
    for (int i = 0; i < c->option_count; i++) {
        const option *o = &c->options[i];
        has_optional |= !o->required;
        if (o->required) {
            list_append(&usage, o->letter ? " -" : " --",
                        o->letter ? (char[]){o->letter, 0} : o->name);
            list_append(&usage, " ", o->value);
        }
    }
    if (has_optional)
        list_append(&usage, " ", "[OPTION...]");
    return usage;
}

char *option_synopsis(const option *o)
{
    char *synopsis =
        o->letter ? format_text("-%c, --%s", o->letter, o->name) : format_text("--%s", o->name);
    if (o->value)
        list_append(&synopsis, " ", o->value);
    return synopsis;
}

void print_overview(FILE *out, const command *const *commands)
{
    fputs("Tutti: " TUTTI_SUMMARY ".\n\nUsage: tutti COMMAND [ARGUMENT...]\n\nCommands:\n", out);
    for (; *commands; commands++)
        print_entry(out, (*commands)->name, (*commands)->summary, COMMAND_COLUMN);
    fputs("\nOptions:\n", out);
    print_entry(out, "-h, --help", "This text; after a command, its own", OPTION_COLUMN);
    print_entry(out, "--version", "The versions of Tutti and of its MPI", OPTION_COLUMN);
    print_entry(out, "--man", "Print the man page", OPTION_COLUMN);
    print_entry(out, "--completion", "Print the completion script for bash", OPTION_COLUMN);
    fputs("\nExample:\n"
          "  mpiexec -n 8 tutti tune --budget 60s -o tuned\n"
          "  tutti emit tuned/table.yaml -o engine\n"
          "  mpiexec -n 8 engine/bin/tutti-run ./app\n\n",
          out);
    print_filled(out, "Exit status: " EXIT_STATUS_TEXT, 0);
}

void print_help(const command *c)
{
    char *usage = usage_of(c);
    printf("Usage: %s\n\n", usage);
    free(usage);
    print_filled(stdout, c->description ? c->description : c->summary, 0);
    puts("\nOptions:");
    for (int i = 0; i < c->option_count; i++) {
        char *synopsis = option_synopsis(&c->options[i]);
        print_entry(stdout, synopsis, c->options[i].help, OPTION_COLUMN);
        free(synopsis);
    }
    print_entry(stdout, "-h, --help", "This text", OPTION_COLUMN);
    puts("\nExample:");
    pieces lines = pieces_of(c->example, "\n");
    for (int i = 0; i < lines.count; i++)
        printf("  %s\n", lines.at[i]);
    pieces_release(&lines);
}
