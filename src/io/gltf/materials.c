#include "io/gltf/materials.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/gltf/values.h"

#include <string.h>

/* The extension's default for both coefficients. */
static const float default_friction = 0.6f;

enum {
    /* Bit 0 is the library's default membership. It is for colliders in no system, which every filter lets in. */
    NO_SYSTEM = 1,
    MAX_SYSTEMS = 31
};

static phy_combine read_combine(const gltf_reader *reader, const json_t *material, const char *key) {
    static const char *const names[] = {"average", "minimum", "maximum", "multiply", NULL};
    static const phy_combine rules[] = {PHY_COMBINE_AVERAGE, PHY_COMBINE_MINIMUM, PHY_COMBINE_MAXIMUM,
                                        PHY_COMBINE_PRODUCT};
    const size_t choice = gltf_choice(reader, material, key, names);
    return choice == IMPORT_NONE ? PHY_COMBINE_DEFAULT : rules[choice];
}

static phy_material read_material(const gltf_reader *reader, const json_t *json) {
    phy_material material = phy_material_default();
    material.friction = gltf_not_negative(reader, json, "dynamicFriction", default_friction);
    material.restitution = gltf_not_negative(reader, json, "restitution", 0);
    material.friction_combine = read_combine(reader, json, "frictionCombine");
    material.restitution_combine = read_combine(reader, json, "restitutionCombine");
    const float static_friction = gltf_not_negative(reader, json, "staticFriction", default_friction);
    if (static_friction != material.friction) {
        import_note(reader->job, PHY_IMPORT_APPROXIMATED,
                    "its static friction of %g gives way to its dynamic friction of %g", static_friction,
                    material.friction);
    }
    if (material.restitution > 1) {
        import_note(reader->job, PHY_IMPORT_APPROXIMATED, "its restitution of %g became 1", material.restitution);
        material.restitution = 1;
    }
    return material;
}

void gltf_read_materials(gltf_reader *reader) {
    const json_t *materials = gltf_array(reader, reader->physics, "physicsMaterials");
    reader->materials = import_allocate(reader->job, json_array_size(materials), sizeof *reader->materials);
    for (size_t i = 0; i < json_array_size(materials); i++) {
        import_at(reader->job, "physics material %zu", i);
        reader->materials[i] = read_material(reader, gltf_object_at(reader, materials, i));
    }
}

typedef struct system_table {
    const char *names[MAX_SYSTEMS];
    size_t count;
} system_table;

/* The bits of the systems that a list names. Only lists of membership add systems: the others ignore unknown ones. */
static uint32_t system_bits(const gltf_reader *reader, system_table *systems, const json_t *list, bool add) {
    uint32_t bits = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = gltf_string_at(reader, list, i);
        size_t system = 0;
        while (system < systems->count && strcmp(systems->names[system], name) != 0) {
            system++;
        }
        if (add && system == MAX_SYSTEMS) {
            import_fail(reader->job, PHY_ERROR_LIMIT, "\"%.100s\" is past the limit of %d collision systems", name,
                        MAX_SYSTEMS);
        }
        if (add && system == systems->count) {
            systems->names[systems->count++] = name;
        }
        bits |= system < systems->count ? 2u << system : 0;
    }
    return bits;
}

void gltf_read_filters(gltf_reader *reader) {
    const json_t *filters = gltf_array(reader, reader->physics, "collisionFilters");
    reader->filters = import_allocate(reader->job, json_array_size(filters), sizeof *reader->filters);
    system_table systems = {0};
    for (size_t i = 0; i < json_array_size(filters); i++) {
        import_at(reader->job, "collision filter %zu", i);
        const json_t *member_of = gltf_array(reader, gltf_object_at(reader, filters, i), "collisionSystems");
        const uint32_t bits = system_bits(reader, &systems, member_of, true);
        reader->filters[i].membership = bits ? bits : NO_SYSTEM;
    }
    for (size_t i = 0; i < json_array_size(filters); i++) {
        const json_t *filter = gltf_object_at(reader, filters, i);
        const json_t *only = gltf_array(reader, filter, "collideWithSystems");
        const json_t *never = gltf_array(reader, filter, "notCollideWithSystems");
        reader->filters[i].mask = (only ? NO_SYSTEM | system_bits(reader, &systems, only, false) : UINT32_MAX) &
                                  ~system_bits(reader, &systems, never, false);
    }
}
