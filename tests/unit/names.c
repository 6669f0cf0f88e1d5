#include "cubin/names.h"

#include <criterion/criterion.h>

Test(names, a_template_is_shortened_and_its_parameters_are_split) {
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct function_name name =
        function_name_of(&arena, "_ZN2ns12_GLOBAL__N_14lossIflEEvPT_PKT0_4PairIiS2_Eb");
    cr_assert_str_eq(name.brief, "loss<float, long>");
    cr_assert_str_eq(name.stem, "loss");
    cr_assert_eq(name.parameter_count, 4);
    cr_assert_str_eq(name.parameter_types[2], "Pair<int, float>");
    cr_assert_eq(dtype_behind_pointer(name.parameter_types[1]), DTYPE_INT64);
    cr_assert_eq(dtype_of_type(name.parameter_types[3]), DTYPE_BOOL);
}

Test(names, what_is_not_mangled_stays_as_it_is) {
    CLEANUP(arena_deinit) struct arena arena = {0};
    cr_assert_str_eq(function_name_of(&arena, "triton_poi_fused_0").brief, "triton_poi_fused_0");
    cr_assert_str_eq(function_name_of(&arena, "_Z\033").full, "_Z\\x1b");
}

Test(names, a_name_that_doubles_with_each_parameter_is_left_mangled) {
    CLEANUP(arena_deinit) struct arena arena = {0};
    AUTO_TEXT bomb = {0};
    text_add(&bomb, "_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUV"; *digit; digit++)
        text_add(&bomb, "S_IS%c_S%c_E", *digit, *digit);
    cr_assert_str_eq(function_name_of(&arena, bomb.data).full, bomb.data);
}

Test(names, the_element_type_is_found_in_nested_templates) {
    cr_assert_eq(dtype_of_template_argument("TensorInfo<long const, unsigned int>"), DTYPE_INT64);
    cr_assert_eq(dtype_of_template_argument("Packed<Accessor<c10::Half, 2ul>, long>"),
                 DTYPE_FLOAT16);
}
