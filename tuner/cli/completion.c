#include "cli/help.h"

static void print_values(const command *c)
{
    for (const option *o = c->options; o < c->options + c->option_count; o++) {
        if (!o->value)
            continue;
        printf("    %s,--%s", c->name, o->name);
        if (o->letter)
            printf(" | %s,-%c", c->name, o->letter);
        fputs(") words='", stdout);
        for (const char *const *word = o->words; word && *word; word++)
            printf("%s ", *word);
        puts("' ;;");
    }
}

static void print_options(const command *c)
{
    printf("    %s,*) [[ $2 != -* ]] || words='", c->name);
    for (int i = 0; i < c->option_count; i++)
        printf("--%s ", c->options[i].name);
    puts("--help' ;;");
}

/* Where there are no words, bash completes file names. */
void print_bash_completion(const command *const *commands)
{
    fputs("# shellcheck shell=bash\n"
          "_tutti() {\n"
          "    local words=\n"
          "    case ${COMP_WORDS[1]},$3 in\n",
          stdout);
    for (int i = 0; commands[i]; i++) {
        print_values(commands[i]);
        print_options(commands[i]);
    }
    fputs("    esac\n    ((COMP_CWORD > 1)) || words='", stdout);
    for (int i = 0; commands[i]; i++)
        printf("%s ", commands[i]->name);
    puts("--help --version'\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
         "}\n"
         "complete -o default -F _tutti tutti");
}
