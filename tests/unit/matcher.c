#include "log/matcher.h"

#include <criterion/criterion.h>
#include <string.h>

// Also across the quarters that are walked side by side, and across two texts.
Test(matcher, agrees_with_strstr) {
    static const char *const phrases[] = {"abab cab", "ccccb", "bcabcabcaa"}, *const packed[] = {
                                                                                  "ababcab",
                                                                                  "ccccb",
                                                                                  "bcabcabcaa"};
    struct matcher *matcher = matcher_create(phrases, COUNT_OF(phrases));
    unsigned seed = 1, found = 0;
    for (int round = 0; round < 20000; round++) {
        char text[64], plain[64] = {0};
        size_t length = rand_r(&seed) % sizeof(text), cut = rand_r(&seed) % (length + 1);
        for (size_t i = 0; i < length; i++)
            if ((text[i] = "abc "[rand_r(&seed) % 4]) != ' ')
                plain[strlen(plain)] = text[i];
        uint16_t state = 0;
        bool touches = matcher_touches(matcher, &state, text, cut);
        touches |= matcher_touches(matcher, &state, text + cut, length - cut);
        cr_assert_eq(touches, strstr(plain, packed[0]) || strstr(plain, packed[1]) ||
                                  strstr(plain, packed[2]));
        found += touches;
    }
    cr_assert_gt(found, 500);
    matcher_destroy(matcher);
}
