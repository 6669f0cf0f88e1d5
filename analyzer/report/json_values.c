#include "report/json_values.h"

#include <inttypes.h>

json_t *json_text(const char *string) {
    return string ? json_string(string) : json_null();
}

json_t *json_count(struct maybe number) {
    return number.known ? json_integer((json_int_t)number.value) : json_null();
}

json_t *json_address(struct maybe address) {
    return address.known ? json_sprintf("0x%" PRIx64, address.value) : json_null();
}

json_t *json_offset(struct maybe offset) {
    return offset.known ? json_sprintf("%" PRId64, (int64_t)offset.value) : json_null();
}

json_t *json_region(struct maybe start, struct maybe size) {
    if (!start.known)
        return json_null();
    return json_pack("{s:o, s:o, s:s, s:s}", "start", json_address(start), "size", json_count(size),
                     "origin", "dump", "state", "live");
}

json_t *json_dim3(bool is_known, struct dim3 value) {
    return is_known
               ? json_pack("[III]", (json_int_t)value.x, (json_int_t)value.y, (json_int_t)value.z)
               : json_null();
}

static json_t *json_arguments(const struct argument *arguments, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct argument *argument = &arguments[i];
        json_t *object = json_object();
        json_object_set_new(object, "index", json_integer(argument->index));
        json_object_set_new(object, "name", json_text(argument->name));
        json_object_set_new(object, "type", json_text(argument->type));
        json_object_set_new(object, "offset", json_integer(argument->offset));
        json_object_set_new(object, "size", json_integer(argument->size));
        json_object_set_new(object, "value", json_text(argument->value));
        json_object_set_new(object, "points_to", json_text(argument->points_to));
        json_object_set_new(object, "members",
                            json_arguments(argument->members, argument->member_count));
        json_array_append_new(list, object);
    }
    return list;
}

json_t *json_host_stack(const struct host_stack *stack) {
    json_t *list = json_array();
    for (size_t i = 0; i < stack->count; i++)
        json_array_append_new(list,
                              json_pack("{s:s?, s:s?, s:o}", "function", stack->calls[i].function,
                                        "module", stack->calls[i].module, "offset",
                                        json_address(just(stack->calls[i].offset))));
    return list;
}

json_t *json_allocation(const struct allocation *allocation) {
    if (!allocation->kind)
        return json_null();
    json_t *object = json_object();
    json_object_set_new(object, "kind", json_text(allocation->kind));
    json_object_set_new(object, "start", json_address(just(allocation->start)));
    json_object_set_new(object, "size", json_count(just(allocation->size)));
    json_object_set_new(object, "device", json_count(allocation->device));
    json_object_set_new(object, "state", json_text(allocation->is_freed ? "freed" : "live"));
    json_object_set_new(object, "made_by", json_host_stack(&allocation->made_by));
    json_object_set_new(object, "freed_by", json_host_stack(&allocation->freed_by));
    return object;
}

json_t *json_kernel(const struct finding *finding) {
    json_t *kernel = json_object();
    json_object_set_new(kernel, "name", json_text(finding->kernel.name));
    json_object_set_new(kernel, "mangled", json_text(finding->kernel.mangled));
    json_object_set_new(kernel, "brief", json_text(finding->kernel.brief));
    json_object_set_new(kernel, "python", json_text(finding->kernel.python));
    json_object_set_new(kernel, "grid",
                        json_dim3(finding->kernel.has_dimensions, finding->kernel.grid));
    json_object_set_new(kernel, "block",
                        json_dim3(finding->kernel.has_dimensions, finding->kernel.block));
    json_object_set_new(
        kernel, "arguments",
        json_arguments(finding->kernel.arguments.items, finding->kernel.arguments.count));
    return kernel;
}

json_t *json_tensor(const struct tensor *tensor) {
    json_t *object = json_object(), *shape = tensor->dimensions ? json_array() : json_null();
    for (size_t i = 0; i < tensor->dimensions; i++)
        json_array_append_new(shape, json_count(just(tensor->shape[i])));
    json_object_set_new(object, "address", json_address(tensor->address));
    json_object_set_new(object, "length", json_count(tensor->length));
    json_object_set_new(object, "shape", shape);
    json_object_set_new(object, "min", json_text(tensor->minimum));
    json_object_set_new(object, "max", json_text(tensor->maximum));
    json_object_set_new(object, "nan_count", json_count(tensor->nan_count));
    return object;
}

void json_write(FILE *file, json_t *value) {
    if (!value)
        out_of_memory();
    json_dumpf(value, file, JSON_INDENT(2));
    fputc('\n', file);
    json_decref(value);
}
