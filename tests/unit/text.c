#include "base/text.h"

#include <criterion/criterion.h>

#include "base/bytes.h"
#include "input/dump_name.h"

Test(text, control_characters_and_broken_utf8_become_escapes) {
    CLEANUP(arena_deinit) struct arena arena = {0};
    cr_assert_str_eq(arena_printable(&arena, "a\033[2J\nb"), "a\\x1b[2J\\x0ab");
    cr_assert_str_eq(arena_printable(&arena, "caf\xc3\xa9 \xc3"), "caf\xc3\xa9 \\xc3");
    cr_assert_str_eq(arena_printable(&arena, "\xc0\x80"), "\\xc0\\x80", "an overlong NUL");
    cr_assert_str_eq(arena_printable(&arena, "\xc2\x9b"), "\\xc2\\x9b", "CSI in one character");
}

Test(text, digits_are_grouped) {
    cr_assert_str_eq(grouped_digits(0).text, "0");
    cr_assert_str_eq(grouped_digits(999).text, "999");
    cr_assert_str_eq(grouped_digits(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

Test(text, a_file_name_follows_either_kind_of_slash) {
    cr_assert_str_eq(file_name_of("C:\\src/cuda\\Loss.cu"), "Loss.cu");
    cr_assert_null(file_name_of(NULL));
}

Test(cursor, stays_failed_after_the_end) {
    struct cursor cursor = {.rest = {(const uint8_t *)"\xe5\x8e\x26\x7f\x80", 5}};
    cr_assert_eq(cursor_uleb(&cursor), 624485);
    cr_assert_eq(cursor_sleb(&cursor), -1);
    cr_assert_not(cursor.failed);
    cursor_uleb(&cursor);
    cr_assert(cursor.failed);
    cr_assert_eq(cursor_number(&cursor, 1), 0);
}

Test(dump_name, gives_host_and_pid) {
    CLEANUP(arena_deinit) struct arena arena = {0};
    const char *names[] = {"/x/core_1700000000_gpu_7.lab_4121.nvcudmp", "core.cuda.gpu_7.lab.4121",
                           "core.gpu_7.lab.4121.nvcudmp.gz"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct occurrence occurrence = occurrence_from_name(&arena, names[i]);
        cr_assert_str_eq(occurrence.host, "gpu_7.lab");
        cr_assert(maybe_equal(occurrence.pid, just(4121)));
    }
    cr_assert_null(occurrence_from_name(&arena, "core.4121").host);
}
