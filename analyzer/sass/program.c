#include "sass/program.h"

#include <stdio.h>

enum {
    RELOCATION_LOW_HALF = 56,
    RELOCATION_HIGH_HALF = 57,
    USER_BANK = 3, // __constant__ variables, which the host can change
    MOST_INSTRUCTIONS = 1 << 22,
};

void program_init(struct program *program, struct cubin *cubin, const char *kernel) {
    *program =
        (struct program){.cubin = cubin, .decoder = decoder_create(cubin->arch), .kernel = kernel};
    program->codes = arena_alloc(&program->arena, cubin->section_count, sizeof(struct code *));
}

void program_deinit(struct program *program) {
    decoder_destroy(program->decoder);
    arena_deinit(&program->arena);
}

struct position program_position(struct program *program, uint64_t address) {
    struct cubin_section *section = cubin_code_at(program->cubin, address);
    if (!section || !decoder_supports(program->cubin->arch))
        return (struct position){0};
    uint64_t offset = address - section->address,
             count = MIN(section->bytes.size / INSTRUCTION_SIZE, MOST_INSTRUCTIONS);
    if (offset % INSTRUCTION_SIZE || offset / INSTRUCTION_SIZE >= count)
        return (struct position){0};
    struct code **code = &program->codes[section - program->cubin->sections];
    if (!*code) {
        *code = arena_alloc(&program->arena, 1, sizeof(**code));
        **code = (struct code){program, section, count,
                               arena_alloc(&program->arena, count, sizeof(struct instruction *))};
    }
    return (struct position){*code, offset / INSTRUCTION_SIZE};
}

// The driver may or may not have patched the instructions of a dumped image.
static void relocate(struct instruction *instruction, const struct relocation *relocation) {
    struct operand *operand = (struct operand *)instruction_find(instruction, OPERAND_IMMEDIATE);
    uint64_t address = relocation->symbol->address + (uint64_t)relocation->addend;
    bool is_half =
        relocation->type == RELOCATION_LOW_HALF || relocation->type == RELOCATION_HIGH_HALF;
    if (operand && instruction->operation == OP_CALL) {
        operand->value = (int64_t)address;
    } else if (operand && is_half && instruction_copied(instruction) == operand) {
        operand->value =
            (uint32_t)(relocation->type == RELOCATION_HIGH_HALF ? address >> 32 : address);
        operand->format = AS_HEX;
    } else if (instruction->result_count) {
        instruction->operation = OP_OPAQUE;
        instruction->is_exact = false;
    }
}

struct position program_position_of(struct program *program,
                                    const struct instruction *instruction) {
    uint32_t index = instruction->offset / INSTRUCTION_SIZE;
    for (size_t i = 0; i < program->cubin->section_count; i++) {
        struct code *code = program->codes[i];
        if (code && index < code->count && code->decoded[index] == instruction)
            return (struct position){code, index};
    }
    return (struct position){0};
}

const struct instruction *instruction_at(struct position position) {
    struct code *code = position.code;
    if (code->decoded[position.index])
        return code->decoded[position.index];
    struct program *program = code->program;
    struct instruction *instruction = arena_alloc(&program->arena, 1, sizeof(*instruction));
    decode(program->decoder, code->section->bytes, position.index * INSTRUCTION_SIZE, instruction);
    const struct relocation *relocation =
        cubin_relocation(program->cubin, code->section, instruction->offset);
    if (relocation)
        relocate(instruction, relocation);
    return code->decoded[position.index] = instruction;
}

uint64_t position_address(struct position position) {
    return position.code->section->address + (uint64_t)position.index * INSTRUCTION_SIZE;
}

const struct symbol *position_function(struct position position) {
    return cubin_function_at(position.code->program->cubin, position.code->section,
                             (uint64_t)position.index * INSTRUCTION_SIZE);
}

struct cubin_section *program_bank(struct program *program, unsigned bank) {
    if (!(program->found_banks >> bank & 1)) {
        char name[32];
        int length = snprintf(name, sizeof(name), ".nv.constant%u.", bank);
        program->banks[bank] = cubin_section_named(program->cubin, name, program->kernel);
        name[length - 1] = '\0';
        if (!program->banks[bank])
            program->banks[bank] = cubin_section_named(program->cubin, name, "");
        program->found_banks |= 1U << bank;
    }
    return program->banks[bank];
}

bool program_constant(struct program *program, unsigned bank, uint64_t offset, uint32_t *word) {
    struct cubin_section *section = bank && bank != USER_BANK ? program_bank(program, bank) : NULL;
    if (!section || !bytes_copy(section->bytes, offset, sizeof(*word), word))
        return false;
    if (cubin_relocation(program->cubin, section, offset / 8 * 8))
        *word = cubin_pointer(program->cubin, section, offset / 8 * 8) >> 8 * (offset % 8);
    return true;
}

// As measured on what nvcc keeps live across __assertfail. R1 is the stack pointer.
bool call_preserves(unsigned arch, unsigned slot) {
    if (slot < 32)
        return slot == 1 || slot == 2 || (slot >= 16 && slot != 20 && slot != 21);
    return slot < SLOT_RZ && (arch >= 80 || slot % 8 >= 4);
}
