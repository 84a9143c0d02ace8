/* libFuzzer target for the glTF reader. docs/scene-files.md says how to run it. */
#include <physics/gltf.h>
#include <physics/physics.h>

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static phy_mesh *decompose_as_hull(const phy_mesh *triangles, void *context) {
    const phy_mesh_def def = phy_mesh_definition(triangles);
    (void)context;
    return phy_mesh_create_hull(def.vertices, def.vertex_count);
}

/* A load gives a scene that its root takes away with it, or an error and nothing else. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    phy_world_def world_def = phy_world_def_default(NULL);
    world_def.detached = true;
    phy_world *world = phy_world_create(&world_def);
    phy_gltf_def def = phy_gltf_def_default();
    def.options.decompose = size % 2 ? decompose_as_hull : NULL;
    phy_clear_error();
    phy_gltf *gltf = phy_gltf_load_memory(world, data, size, &def);
    const bool is_sound = gltf ? phy_node_destroy(world, gltf->root) == PHY_OK : phy_last_error().status != PHY_OK;
    const phy_stats left = phy_world_stats(world);
    if (!is_sound || left.nodes + left.bodies + left.colliders + left.joints != 0) {
        abort();
    }
    phy_gltf_free(gltf);
    phy_world_destroy(world);
    return 0;
}

/* A member of an object, or with no key an element of an array. */
typedef struct place {
    json_t *owner, *value;
    const char *key;
    size_t position;
} place;

/* Picks evenly among all the values beneath one, by keeping the nth that it meets with a chance of 1 in n. */
static void pick(json_t *from, unsigned *seed, unsigned *seen, place *picked) {
    place here = {.owner = from};
    json_object_foreach(from, here.key, here.value) {
        *picked = (unsigned)rand_r(seed) % ++*seen == 0 ? here : *picked;
        pick(here.value, seed, seen, picked);
    }
    json_array_foreach(from, here.position, here.value) {
        *picked = (unsigned)rand_r(seed) % ++*seen == 0 ? here : *picked;
        pick(here.value, seed, seen, picked);
    }
}

static place pick_place(json_t *document, unsigned *seed) {
    place picked = {0};
    unsigned seen = 0;
    pick(document, seed, &seen, &picked);
    return picked;
}

static void change_value(json_t *document, unsigned *seed) {
    static const double numbers[] = {0,    1,     2,     3,   4,    5,     6,    9,    12,   -1,   0.5,         -4,
                                     1e-4, 1e-20, 1e-44, 1e6, 1e12, -1e12, 1e30, 5120, 5123, 5125, 4294967294.0};
    const place target = pick_place(document, seed), other = pick_place(document, seed);
    const int choice = rand_r(seed) % 8;
    if (!target.owner) {
        return;
    }
    if (choice == 0) {
        target.key ? json_object_del(target.owner, target.key) : json_array_remove(target.owner, target.position);
    } else if (choice == 1 && target.key && other.key) {
        json_object_set_new(target.owner, other.key, json_deep_copy(other.value));
    } else if (choice == 1) {
        json_array_append_new(target.owner, json_deep_copy(target.value));
    } else {
        json_t *value = json_is_number(target.value) && choice > 2
                            ? json_real(numbers[(size_t)rand_r(seed) % (sizeof numbers / sizeof *numbers)])
                            : json_deep_copy(other.value);
        target.key ? json_object_set_new(target.owner, target.key, value)
                   : json_array_set_new(target.owner, target.position, value);
    }
}

/* Most changes of bytes only break the JSON, so three in four change one of its values instead. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    json_t *document = rand_r(&seed) % 4 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (!document) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    change_value(document, &seed);
    const size_t written = json_dumpb(document, (char *)data, capacity, JSON_COMPACT | JSON_REAL_PRECISION(10));
    json_decref(document);
    return written < capacity ? written : capacity;
}
