/* The glTF loader's entry points. */
#include "io/common/load.h"
#include "base/defs.h"
#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/gltf/bodies.h"
#include "io/gltf/data/views.h"
#include "io/gltf/document.h"
#include "io/gltf/instances.h"
#include "io/gltf/joints.h"
#include "io/gltf/materials.h"
#include "io/gltf/nodes.h"
#include "io/gltf/vrm/rig.h"

typedef struct gltf_result {
    phy_gltf shown;
    import_arena memory;
} gltf_result;

typedef struct gltf_load {
    gltf_reader reader;
    import_bytes in_memory;
    int scene;
    gltf_result *result;
} gltf_load;

void phy_gltf_def_init(phy_gltf_def *def, size_t size) {
    const phy_gltf_def defaults = {.scene = -1, .options.pose = phy_pose_identity()};
    phyi_write_def(def, size, &defaults, sizeof defaults);
}

static void for_each_node(gltf_reader *reader, void (*stage)(gltf_reader *, gltf_node *)) {
    const size_t *order = reader->order.items;
    for (size_t i = 0; i < reader->order.count; i++) {
        gltf_at_node(reader, &reader->nodes[order[i]]);
        stage(reader, &reader->nodes[order[i]]);
    }
}

static gltf_result *make_result(const gltf_reader *reader, phy_gltf shown) {
    import_job *job = reader->job;
    phy_gltf_node *nodes = import_keep(job, reader->node_count, sizeof *nodes);
    for (size_t i = 0; i < reader->node_count; i++) {
        const gltf_node *node = &reader->nodes[i];
        nodes[i] = (phy_gltf_node){node->made, node->made_joint,
                                   gltf_linear_to_matrix(node->in_scene ? node->stretch : gltf_linear_identity())};
    }
    gltf_result *result = import_keep(job, 1, sizeof *result);
    shown.report = import_report(job);
    shown.nodes = nodes;
    result->shown = shown;
    result->memory = job->kept;
    return result;
}

static void run_stages(void *context) {
    gltf_load *load = context;
    gltf_reader *reader = &load->reader;
    gltf_parse(reader, import_open_scene(reader->job, load->in_memory));
    gltf_check_extensions(reader);
    gltf_read_nodes(reader);
    gltf_load_buffers(reader);
    gltf_check_accessors(reader);
    gltf_read_materials(reader);
    gltf_read_filters(reader);
    const char *name = gltf_place_scene(reader, load->scene);
    for (size_t i = 0; i < reader->node_count; i++) { /* geometry may come from nodes outside the scene */
        gltf_count_instances(reader, &reader->nodes[i]);
    }
    const gltf_springs springs = gltf_read_springs(reader);
    reader->has_no_physics &= springs.bones.count == 0;
    for_each_node(reader, gltf_plan_body);
    gltf_note_animations(reader);

    import_create_root(reader->job, name);
    for_each_node(reader, gltf_create_node);
    for_each_node(reader, gltf_create_colliders);
    for_each_node(reader, gltf_set_mass);
    for_each_node(reader, gltf_create_joint);
    phy_gltf shown = {.root = reader->job->root, .node_count = reader->node_count};
    gltf_create_rig(reader, &springs, &shown);
    load->result = make_result(reader, shown);
}

static phy_gltf *load_from(phy_world *world, const char *path, import_bytes in_memory, const phy_gltf_def *given) {
    phy_gltf_def def = phy_gltf_def_default();
    import_job job;
    if (!import_copy_def(world, &def, sizeof def, given, "phy_gltf_def") ||
        !import_begin(&job, world, path ? path : in_memory.data, path, &def.options)) {
        return NULL;
    }
    gltf_load load = {.reader = {.job = &job, .plan_index = json_object()}, .in_memory = in_memory, .scene = def.scene};
    import_guard(&job, run_stages, &load);
    json_decref(load.reader.document);
    json_decref(load.reader.plan_index);
    return import_end(&job) ? &load.result->shown : NULL;
}

phy_gltf *phy_gltf_load(phy_world *world, const char *path, const phy_gltf_def *def) {
    return load_from(world, path, (import_bytes){NULL, 0}, def);
}

phy_gltf *phy_gltf_load_memory(phy_world *world, const void *data, size_t size, const phy_gltf_def *def) {
    return load_from(world, NULL, (import_bytes){data, size}, def);
}

void phy_gltf_free(phy_gltf *gltf) {
    if (gltf) {
        import_free_arena(((gltf_result *)gltf)->memory);
    }
}
