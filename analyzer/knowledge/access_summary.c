// A bad access in one sentence.
#include <inttypes.h>

#include "base/text.h"
#include "knowledge/access_hints.h"

// Within this distance, an overrun is given to the byte.
enum {
    NEAR = 1 << 20
};

static void add_deed(struct text *text, const struct finding *finding) {
    const struct access_facts *access = &finding->access;
    struct dim3 thread = finding->thread.thread, block = finding->thread.block;
    if (finding->thread.known)
        text_add(text, "thread (%u,%u,%u) of block (%u,%u,%u) ", thread.x, thread.y, thread.z,
                 block.x, block.y, block.z);
    else
        text_add(text, "a thread ");
    text_add(text, "%s",
             strcmp(access->kind, "read") == 0    ? "read"
             : strcmp(access->kind, "write") == 0 ? "wrote"
                                                  : "atomically updated");
    if (access->size.known)
        text_add(text, " %" PRIu64 " byte%s", access->size.value,
                 access->size.value == 1 ? "" : "s");
    if (access->space && strcmp(access->space, "global") != 0)
        text_add(text, " of %s memory", access->space);
}

static void add_place(struct text *text, const struct finding *finding, const char *pointer) {
    const struct access_facts *access = &finding->access;
    int64_t offset = (int64_t)access->offset.value;
    if (pointer && access->offset.known && offset)
        text_add(text, " at %s %c %s", pointer, offset < 0 ? '-' : '+',
                 grouped_digits(offset < 0 ? -(uint64_t)offset : (uint64_t)offset).text);
    else if (pointer && access->offset.known)
        text_add(text, " at %s", pointer);
    else if (access->address.known)
        text_add(text, " at 0x%" PRIx64, access->address.value);
    else
        text_add(text, " at %s address",
                 finding->class == CLASS_MISALIGNED        ? "a misaligned"
                 : finding->class == CLASS_ILLEGAL_ADDRESS ? "an illegal"
                                                           : "a bad");
    if (pointer && !access->offset.known)
        text_add(text, ", computed from %s", pointer);
}

static void add_distance(struct text *text, const struct access_facts *access,
                         const struct access_evidence *evidence) {
    uint64_t address = access->address.value, start = access->region_start.value,
             end = start + access->region_size.value;
    if (!access->region_start.known || !access->address.known ||
        (address >= start && address + access->size.value <= end))
        return;
    bool is_before = (int64_t)(address - start) < 0;
    uint64_t distance = is_before ? start - address : address - MIN(address, end);
    if (distance >= NEAR)
        text_add(text, ", far");
    else if (distance)
        text_add(text, ", %s bytes", grouped_digits(distance).text);
    else
        text_add(text, ", just");
    struct digits size = grouped_digits(access->region_size.value);
    if (evidence->is_shared)
        text_add(text, " past the block's %s bytes", size.text);
    else
        text_add(text, " %s its %s-byte %s", is_before ? "before" : "past", size.text,
                 access->is_region_recorded ? "allocation" : "region");
}

static void add_cause(struct text *text, struct arena *arena, const struct finding *finding,
                      const struct access_evidence *evidence, const char *pointer) {
    const struct offender *offender = finding->offenders.items;
    const char *element = offender ? offender_label(arena, offender) : NULL;
    if (evidence->is_pointer_loaded && element && evidence->cause != CAUSE_BAD_INDEX)
        pointer = element;
    if (!pointer)
        pointer = "its pointer";
    uint64_t size = finding->access.size.value;
    switch (evidence->cause) {
    case CAUSE_MISALIGNED:
        text_add(text, ", which is %" PRIu64 " past a multiple of %" PRIu64,
                 finding->access.address.value % size, size);
        break;
    case CAUSE_NULL_POINTER:
        if (evidence->pointer.known)
            text_add(text, ", because %s is %snull", pointer,
                     evidence->pointer.value ? "nearly " : "");
        else
            text_add(text, ", so %s is very likely null", pointer);
        break;
    case CAUSE_HOST_POINTER:
        text_add(text,
                 ", because %s = 0x%" PRIx64
                 " is no GPU memory, and very likely points into the host's %s",
                 pointer, evidence->pointer.value, evidence->host_area);
        break;
    case CAUSE_ABSENT_POINTER:
        text_add(text, ", and %s = 0x%" PRIx64 " points to nothing in the dump", pointer,
                 evidence->pointer.value);
        break;
    case CAUSE_WILD_POINTER:
        text_add(text, ", because %s = 0x%" PRIx64 " points to nothing in the dump", pointer,
                 evidence->pointer.value);
        break;
    case CAUSE_FREED:
        text_add(text, ", because %s points into memory that had been freed", pointer);
        break;
    case CAUSE_OTHER_GPU:
        text_add(text, ", because %s points into the memory of another GPU", pointer);
        break;
    case CAUSE_OVERFLOW:
        text_add(text, ", because the index overflowed in 32-bit arithmetic");
        break;
    case CAUSE_WRONG_SPACE:
        text_add(text, ", which this instruction cannot reach");
        break;
    case CAUSE_BAD_INDEX:
        if (offender && offender->value)
            text_add(text, ", because %s %s %s", element, offender->index.known ? "=" : "is",
                     offender->value);
        else if (offender)
            text_add(text, ", because of %s", element);
        break;
    default:
        break;
    }
}

void summarise_access(struct finding *finding, struct arena *arena,
                      const struct access_evidence *evidence) {
    const struct access_facts *access = &finding->access;
    const char *pointer =
        offender_tensor_label(arena, &(struct offender){.argument = access->argument,
                                                        .name = access->name,
                                                        .member_offset = access->member_offset});
    AUTO_TEXT text = {0};
    if (access->via) {
        text_add(&text, "an asynchronous bulk %s failed",
                 strcmp(access->kind, "read") == 0 ? "load" : "store");
        if (pointer)
            text_add(&text, "; its %s is %s", access->via, pointer);
    } else {
        add_deed(&text, finding);
        add_place(&text, finding, pointer);
        add_distance(&text, access, evidence);
        add_cause(&text, arena, finding, evidence, pointer);
    }
    finding->summary = arena_format(arena, "%s", text_string(&text));
}
