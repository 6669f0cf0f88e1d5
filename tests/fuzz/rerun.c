// Runs a fuzz target on saved inputs, in a build without libFuzzer.
#include "../tools/tool.h"
#include "fuzz.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        CLEANUP(mapping_destroy) struct bytes file = map_or_exit(argv[i]);
        // A sanitizer sees a read past the end only on the heap.
        AUTO_FREE uint8_t *copy = memcpy(alloc_zeroed(file.size, 1), file.data, file.size);
        LLVMFuzzerTestOneInput(copy, file.size);
    }
}
