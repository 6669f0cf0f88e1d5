#include "diagnose/arguments.h"

#include <inttypes.h>

#include "diagnose/whereabouts.h"
#include "knowledge/members.h"

enum {
    POINTER_SIZE = 8,
    MOST_SHOWN_BYTES = 32,
    MOST_FOUND_POINTERS = 64
};

struct maybe parameter_bits(const struct scene *scene, uint32_t offset, unsigned size) {
    struct maybe bits = {0};
    bits.known = scene->grid && size <= sizeof(bits.value) &&
                 bytes_copy(scene->grid->parameters, offset, size, &bits.value);
    return bits;
}

// Of a struct, or of a number whose type is not known.
static const char *raw_value(const struct scene *scene, const struct argument *argument) {
    if (!scene->grid || !argument->size ||
        !bytes_hold(scene->grid->parameters, argument->offset, argument->size))
        return NULL;
    struct maybe bits = parameter_bits(scene, argument->offset, argument->size);
    if (bits.known)
        return arena_format(scene->arena, "0x%" PRIx64, bits.value);
    AUTO_TEXT text = {0};
    for (uint32_t i = 0; i < MIN(argument->size, MOST_SHOWN_BYTES); i++)
        text_add(&text, "%s%02x", i && i % 4 == 0 ? " " : "",
                 scene->grid->parameters.data[argument->offset + i]);
    return arena_format(scene->arena, "{%s%s}", text_string(&text),
                        argument->size > MOST_SHOWN_BYTES ? " ..." : "");
}

static void read_value(const struct scene *scene, struct argument *argument) {
    enum dtype dtype = dtype_of_type(argument->type);
    struct maybe bits = parameter_bits(scene, argument->offset, argument->size);
    bool is_typed = bits.known && dtype_size(dtype) == argument->size;
    argument->value = is_typed
                          ? arena_format(scene->arena, "%s", dtype_format(dtype, bits.value).text)
                          : raw_value(scene, argument);
    bool may_point = argument->size == POINTER_SIZE && dtype == DTYPE_UNKNOWN &&
                     target_holds(scene->target, bits.value);
    if (bits.known && (dtype == DTYPE_POINTER || may_point))
        argument->points_to = describe_address(scene, bits.value);
}

static void add_member(const struct scene *scene, struct argument *argument,
                       struct argument member) {
    member.index = argument->index;
    read_value(scene, &member);
    argument->members[argument->member_count++] = member;
}

// Without debug information, a struct's members are the words that point into memory.
static void read_members(const struct scene *scene, struct argument *argument) {
    if (argument->size <= POINTER_SIZE && dtype_of_type(argument->type))
        return;
    argument->members = arena_alloc(
        scene->arena, MIN(argument->size, MAX(scene->variables.count, MOST_FOUND_POINTERS)),
        sizeof(struct argument));
    for (size_t i = 0; i < scene->variables.count && argument->member_count < argument->size; i++) {
        const struct debug_variable *variable = &scene->variables.items[i];
        unsigned size = dtype_size(dtype_of_type(variable->type));
        if (variable->is_member && variable->argument == argument->index && size &&
            variable->offset < argument->size)
            add_member(scene, argument,
                       (struct argument){.offset = argument->offset + variable->offset,
                                         .size = size,
                                         .name = variable->name,
                                         .type = variable->type});
    }
    if (argument->member_count || argument->size <= POINTER_SIZE)
        return;
    for (uint32_t at = 0;
         at + POINTER_SIZE <= argument->size && argument->member_count < MOST_FOUND_POINTERS;
         at += POINTER_SIZE) {
        struct maybe word = parameter_bits(scene, argument->offset + at, POINTER_SIZE);
        if (word.known && target_holds(scene->target, word.value))
            add_member(scene, argument,
                       (struct argument){.offset = argument->offset + at,
                                         .size = POINTER_SIZE,
                                         .name = parameter_at(scene, argument->offset + at).name});
    }
}

void read_arguments(struct scene *scene) {
    size_t count = scene->kernel.parameters.count;
    struct argument *arguments = scene->arguments =
        arena_alloc(scene->arena, count, sizeof(*arguments));
    for (uint32_t i = 0; i < count; i++) {
        const struct parameter *parameter = &scene->kernel.parameters.items[i];
        arguments[i] = (struct argument){
            i, parameter->offset, parameter->size,
            .type = scene->name.parameter_count == count ? scene->name.parameter_types[i] : NULL};
    }
    scene->known = known_kernel_for(
        &(struct kernel_layout){scene->name.stem, scene->name.full, count, arguments});
    for (size_t i = 0; i < scene->variables.count; i++) {
        const struct debug_variable *variable = &scene->variables.items[i];
        if (variable->is_member || variable->argument >= count)
            continue;
        arguments[variable->argument].name = variable->name;
        if (!arguments[variable->argument].type)
            arguments[variable->argument].type = variable->type;
    }
    for (size_t i = 0; i < count; i++) {
        if (scene->known)
            arguments[i].name = known_argument_name(scene->arena, scene->known, i);
        read_value(scene, &arguments[i]);
        read_members(scene, &arguments[i]);
    }
}

// An elementwise kernel's name holds its lambda's parameter types, which are those of its tensors.
static enum dtype lambda_parameter_type(const struct scene *scene) {
    static const char lambda[] = "{lambda(";
    for (const char *at = scene->name.full; (at = strstr(at, lambda));) {
        at += strlen(lambda);
        enum dtype dtype =
            dtype_of_type(arena_format(scene->arena, "%.*s", (int)strcspn(at, ",)"), at));
        if (dtype_is_float(dtype))
            return dtype;
    }
    return DTYPE_UNKNOWN;
}

static void add_known_facts(const struct scene *scene, const struct argument *argument,
                            uint32_t inside, struct parameter_facts *facts) {
    const struct known_tensor *tensor = facts->tensor =
        known_tensor_at(scene->known, facts->argument, inside);
    bool is_tensor_struct = !inside && is_tensor_struct_type(argument->type);
    if (!tensor && !is_tensor_struct)
        return;
    facts->dtype = DTYPE_POINTER;
    facts->name = tensor && tensor->name ? tensor->name : argument->name;
    if (tensor && inside > tensor->offset)
        facts->name = arena_format(scene->arena, "%s%u", tensor->name,
                                   (inside - tensor->offset) / POINTER_SIZE);
    if (is_tensor_struct)
        facts->pointee = dtype_of_template_argument(argument->type);
    else if (tensor->dtype)
        facts->pointee = tensor->dtype;
    else if (tensor->name && scene->known && scene->known->class == CLASS_ASSERT_VALUE_RANGE)
        facts->pointee = lambda_parameter_type(scene);
}

struct parameter_facts parameter_at(const struct scene *scene, uint32_t offset) {
    struct parameter_facts facts = {.argument = kernel_argument_at(&scene->kernel, offset)};
    if (facts.argument < 0)
        return facts;
    const struct argument *argument = &scene->arguments[facts.argument], *part = argument;
    for (size_t i = 0; i < argument->member_count; i++)
        if (argument->members[i].offset == offset)
            part = &argument->members[i];
    facts.member_offset = (struct maybe){argument->size > POINTER_SIZE, offset - argument->offset};
    if (part->offset == offset && part->size <= POINTER_SIZE) {
        facts.name = part->name;
        facts.dtype = dtype_of_type(part->type);
        facts.pointee = dtype_behind_pointer(part->type);
    }
    struct known_member member =
        known_member_at(scene->arena, scene->name.full, argument, offset - argument->offset);
    if (member.name)
        facts = (struct parameter_facts){facts.argument, facts.member_offset, member.name,
                                         DTYPE_POINTER, member.pointee};
    add_known_facts(scene, argument, offset - argument->offset, &facts);
    return facts;
}
