/* Stands in for libFuzzer: gives a target each file on the command line once. */
#include "base/file.h"
#include "base/log.h"
#include "base/numbers.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);

int main(int argc, char **argv)
{
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        failure why;
        size_t length;
        char *data = file_read(argv[i], MIB, &length, &why);
        if (!data)
            fatal("%s", why.text);
        LLVMFuzzerTestOneInput((const uint8_t *)data, length);
        free(data);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
