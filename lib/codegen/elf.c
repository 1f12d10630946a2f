/* Reading ELF objects, and joining them as `ld -r` would, without starting another program. */
#include "codegen/elf.h"

#include "support/hash.h"
#include "support/integer.h"

#include <elf.h>

/* All the input sections of one name. Section i has index i + 1 and the section symbol i + 1. */
typedef struct Section {
    const char *name;
    Elf64_Shdr header;
    PlBuf contents, relocations;
} Section;

typedef struct Global {
    const char *name;
    Elf64_Sym symbol;
    uint32_t index;
} Global;

/* Where an input section went; `section` is 0 if it holds no code or data. */
typedef struct Placement {
    uint32_t section;
    uint64_t offset;
} Placement;

/* What an input symbol became: a global, or the local `index`. */
typedef struct Renumbering {
    Global *global;
    uint32_t index;
    uint64_t addend;
} Renumbering;

typedef struct Input {
    const char *bytes, *names;
    const Elf64_Shdr *sections;
    const Elf64_Sym *symbol_table;
    uint32_t num_sections;
    size_t num_symbols;
    Placement *placements;
    Renumbering *symbols;
} Input;

typedef struct Merger {
    PL_LIST(Section) sections;
    PL_LIST(Elf64_Sym) locals;
    PL_LIST(Global *) globals;
    PlTable globals_by_name;
    PlBuf names;
} Merger;

static void add_bytes(PlBuf *out, const void *bytes, size_t count)
{
    pl_buf_add(out, pl_str_of(bytes, count));
}

static void pad_to(PlBuf *out, size_t len)
{
    while (out->len < len)
        pl_buf_char(out, 0);
}

static uint32_t add_name(Merger *m, const char *name)
{
    uint32_t offset = (uint32_t)m->names.len;
    add_bytes(&m->names, name, strlen(name) + 1);
    return offset;
}

/* Reading */

static Placement place_section(Merger *m, const Input *input, const Elf64_Shdr *header)
{
    const char *name = input->names + header->sh_name;
    uint32_t at = 0;
    while (at < m->sections.len && strcmp(m->sections.data[at].name, name) != 0)
        at++;
    if (at == m->sections.len) {
        PL_PUSH(m->sections, (Section){name, *header});
        m->sections.data[at].header.sh_size = 0;
    }
    Section *section = &m->sections.data[at];
    uint64_t offset = pl_round_up(section->header.sh_size, header->sh_addralign);
    section->header.sh_size = offset + header->sh_size;
    section->header.sh_addralign = PL_MAX(section->header.sh_addralign, header->sh_addralign);
    if (header->sh_type != SHT_NOBITS) {
        pad_to(&section->contents, offset);
        add_bytes(&section->contents, input->bytes + header->sh_offset, header->sh_size);
    }
    return (Placement){at + 1, offset};
}

/* LLVM keeps the names of sections and of symbols in one table, and aligns all its tables. */
static Input open_object(const PlBuf *object)
{
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)object->data;
    Input input = {.bytes = object->data,
                   .sections = (const Elf64_Shdr *)(object->data + file->e_shoff),
                   .num_sections = file->e_shnum,
                   .placements = PL_SCRATCH(Placement, file->e_shnum)};
    input.names = input.bytes + input.sections[file->e_shstrndx].sh_offset;
    for (uint32_t i = 1; i < input.num_sections; i++) {
        const Elf64_Shdr *header = &input.sections[i];
        if (header->sh_type == SHT_SYMTAB) {
            input.symbol_table = (const Elf64_Sym *)(input.bytes + header->sh_offset);
            input.num_symbols = header->sh_size / sizeof(Elf64_Sym);
        }
    }
    return input;
}

static Input read_sections(Merger *m, const PlBuf *object)
{
    Input input = open_object(object);
    for (uint32_t i = 1; i < input.num_sections; i++) {
        uint32_t type = input.sections[i].sh_type;
        if (type != SHT_SYMTAB && type != SHT_STRTAB && type != SHT_RELA)
            input.placements[i] = place_section(m, &input, &input.sections[i]);
    }
    return input;
}

static bool has_name(const void *global, const void *name)
{
    return strcmp(((const Global *)global)->name, name) == 0;
}

static Global *add_global(Merger *m, const char *name, Elf64_Sym symbol)
{
    uint64_t hash = pl_hash_bytes(0, name, strlen(name));
    Global *global = pl_table_find(&m->globals_by_name, hash, has_name, name);
    if (!global) {
        global = PL_SCRATCH(Global, 1);
        *global = (Global){name, symbol, m->globals.len};
        PL_PUSH(m->globals, global);
        pl_table_insert(&m->globals_by_name, hash, global);
    } else if (global->symbol.st_shndx == SHN_UNDEF && symbol.st_shndx != SHN_UNDEF) {
        global->symbol = symbol;
    }
    return global;
}

static void read_symbols(Merger *m, Input *input)
{
    input->symbols = PL_SCRATCH(Renumbering, input->num_symbols);
    for (size_t i = 1; i < input->num_symbols; i++) {
        Elf64_Sym symbol = input->symbol_table[i];
        const char *name = input->names + symbol.st_name;
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE) {
            symbol.st_value += input->placements[symbol.st_shndx].offset;
            symbol.st_shndx = (Elf64_Section)input->placements[symbol.st_shndx].section;
        }
        if (ELF64_ST_TYPE(symbol.st_info) == STT_SECTION) {
            input->symbols[i] = (Renumbering){.index = symbol.st_shndx, .addend = symbol.st_value};
        } else if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) {
            input->symbols[i].index = m->locals.len;
            symbol.st_name = add_name(m, name);
            PL_PUSH(m->locals, symbol);
        } else {
            input->symbols[i].global = add_global(m, name, symbol);
        }
    }
}

static void read_relocations(Merger *m, const Input *input, const Elf64_Shdr *table)
{
    Placement place = input->placements[table->sh_info];
    const Elf64_Rela *entries = (const Elf64_Rela *)(input->bytes + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *entries; i++) {
        Elf64_Rela entry = entries[i];
        Renumbering symbol = input->symbols[ELF64_R_SYM(entry.r_info)];
        uint32_t index = symbol.global ? m->locals.len + symbol.global->index : symbol.index;
        entry.r_info = ELF64_R_INFO(index, ELF64_R_TYPE(entry.r_info));
        entry.r_offset += place.offset;
        entry.r_addend += (int64_t)symbol.addend;
        add_bytes(&m->sections.data[place.section - 1].relocations, &entry, sizeof entry);
    }
}

/* Writing */

/* Adds the symbol table, the relocation tables and, last, the names to the sections. */
static void add_tables(Merger *m)
{
    uint32_t num_contents = m->sections.len, symbol_table = num_contents + 1;
    Section symbols = {".symtab",
                       {.sh_type = SHT_SYMTAB,
                        .sh_info = m->locals.len,
                        .sh_addralign = 8,
                        .sh_entsize = sizeof(Elf64_Sym)}};
    add_bytes(&symbols.contents, m->locals.data, m->locals.len * sizeof(Elf64_Sym));
    PL_EACH (i, m->globals) {
        Global *global = m->globals.data[i];
        global->symbol.st_name = add_name(m, global->name);
        add_bytes(&symbols.contents, &global->symbol, sizeof(Elf64_Sym));
    }
    PL_PUSH(m->sections, symbols);

    for (uint32_t i = 0; i < num_contents; i++) {
        Section table = {pl_scratch_format(".rela%s", m->sections.data[i].name),
                         {.sh_type = SHT_RELA,
                          .sh_flags = SHF_INFO_LINK,
                          .sh_link = symbol_table,
                          .sh_info = i + 1,
                          .sh_addralign = 8,
                          .sh_entsize = sizeof(Elf64_Rela)},
                         m->sections.data[i].relocations};
        if (table.contents.len)
            PL_PUSH(m->sections, table);
    }
    PL_PUSH(m->sections, (Section){".strtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}});
    m->sections.data[symbol_table - 1].header.sh_link = m->sections.len;
    PL_EACH (i, m->sections)
        m->sections.data[i].header.sh_name = add_name(m, m->sections.data[i].name);
    m->sections.data[m->sections.len - 1].contents = m->names;
}

/* Releases the sections' contents. */
static void write_object(Merger *m, Elf64_Ehdr file, PlBuf *out)
{
    size_t start = out->len;
    pad_to(out, start + sizeof file);
    PL_EACH (i, m->sections) {
        Section *section = &m->sections.data[i];
        section->header.sh_offset = pl_round_up(out->len - start, section->header.sh_addralign);
        if (section->header.sh_type != SHT_NOBITS)
            section->header.sh_size = section->contents.len;
        pad_to(out, start + section->header.sh_offset);
        pl_buf_add(out, pl_buf_str(&section->contents));
        pl_buf_free(&section->contents);
    }
    file.e_shoff = pl_round_up(out->len - start, 8);
    file.e_shnum = (Elf64_Half)(m->sections.len + 1);
    file.e_shstrndx = (Elf64_Half)m->sections.len;
    pad_to(out, start + file.e_shoff + sizeof(Elf64_Shdr));
    PL_EACH (i, m->sections)
        add_bytes(out, &m->sections.data[i].header, sizeof(Elf64_Shdr));
    memcpy(out->data + start, &file, sizeof file);
}

void pl_merge_objects(const PlObjects *objects, PlBuf *out)
{
    PL_SCRATCH_SCOPE;
    Merger m = {0};
    Input *inputs = PL_SCRATCH(Input, objects->len);
    for (size_t i = 0; i < objects->len; i++)
        inputs[i] = read_sections(&m, &objects->items[i]);

    add_name(&m, "");
    PL_PUSH(m.locals, (Elf64_Sym){0});
    PL_EACH (i, m.sections)
        PL_PUSH(m.locals, (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                                      .st_shndx = (Elf64_Section)(i + 1)});
    for (size_t i = 0; i < objects->len; i++)
        read_symbols(&m, &inputs[i]);
    for (size_t i = 0; i < objects->len; i++)
        for (uint32_t j = 1; j < inputs[i].num_sections; j++)
            if (inputs[i].sections[j].sh_type == SHT_RELA)
                read_relocations(&m, &inputs[i], &inputs[i].sections[j]);

    add_tables(&m);
    write_object(&m, *(const Elf64_Ehdr *)objects->items[0].data, out);
    pl_table_free(&m.globals_by_name);
}

PlElfFunctions pl_object_functions(const PlBuf *object)
{
    Input input = open_object(object);
    PlElfFunctions functions = {0};
    for (size_t i = 1; i < input.num_symbols; i++) {
        const Elf64_Sym *symbol = &input.symbol_table[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)
            PL_PUSH(functions, (PlElfFunction){input.names + symbol->st_name, symbol->st_shndx,
                                               symbol->st_value, symbol->st_size,
                                               ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL});
    }
    return functions;
}
