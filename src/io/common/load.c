#include "io/common/load.h"

#include "base/defs.h"
#include "io/common/memory.h"

#include <stdio.h>

static bool refuse(const phy_world *world, const char *message) {
    phy_report_error(world, PHY_ERROR_INVALID, message);
    return false;
}

bool import_copy_def(const phy_world *world, void *def, size_t size, const void *given, const char *name) {
    if (!given || phyi_copy_def(def, size, given)) {
        return true;
    }
    char message[IMPORT_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s: its size is %u; start it from %s_default()", name, phyi_def_size(given),
             name);
    return refuse(world, message);
}

bool import_begin(import_job *job, phy_world *world, const void *source, const char *path,
                  const phy_import_options *options) {
    if (!world || !source) {
        return refuse(world, world ? "scene file: the path or the data is NULL" : "scene file: the world is NULL");
    }
    for (size_t i = 0; i < options->search_path_count; i++) {
        if (!options->search_paths || !options->search_paths[i]) {
            return refuse(world, "scene file: a search path is NULL");
        }
    }
    if (phy_node_is_valid(world, options->parent) &&
        phy_vec3_distance(phy_node_world_scale(world, options->parent), phy_vec3_make(1, 1, 1)) > 1e-5f) {
        return refuse(world, "scene file: the parent node is scaled; its world scale must be 1");
    }
    const import_arena empty = {.allocator = phy_world_definition(world).allocator};
    *job = (import_job){.world = world, .options = *options, .path = path, .scratch = empty, .kept = empty};
    return true;
}

bool import_end(import_job *job) {
    phy_mesh **meshes = job->meshes.items;
    for (size_t i = 0; i < job->meshes.count; i++) {
        phy_mesh_release(meshes[i]);
    }
    import_free_arena(job->scratch);
    if (job->status == PHY_OK) {
        return true;
    }
    if (job->root.id) {
        phy_node_destroy(job->world, job->root);
    }
    import_free_arena(job->kept);
    phy_report_error(job->world, job->status, job->message);
    return false;
}

void import_create_root(import_job *job, const char *name) {
    phy_node_def def = phy_node_def_default();
    def.parent = job->options.parent;
    def.pose = job->options.pose;
    def.name = name;
    import_nowhere(job);
    job->root = phy_node_create(job->world, &def);
    if (!job->root.id) {
        import_fail(job, phy_last_error().status, "%s", phy_last_error().message);
    }
}
