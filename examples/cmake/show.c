/* Prints the embedded file with a given name, or lists them all. */
#include <stdio.h>

#include "kernels.h"

int main(int argc, char **argv) {
    if (argc < 2) {
        for (size_t i = 0; i < kernels_file_count; i++)
            printf("%s: %zu bytes\n", kernels_files[i].name, kernels_files[i].size);
        return 0;
    }
    const struct embedded_file *file = kernels_find(argv[1]);
    if (!file) {
        fprintf(stderr, "%s is not embedded\n", argv[1]);
        return 1;
    }
    fwrite(file->data, 1, file->size, stdout);
    return 0;
}
