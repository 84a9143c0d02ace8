#include "documents.h"

#include <string.h>

const mesh_bytes mesh_data = {{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0.125f, 0.125f, 0.125f},
                              {1, 2, 3, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 4, 2, 3, 4, 3, 1, 4}};

const char *document_text(document parts) {
    return quoted(
        format_text("{'asset':{'version':'2.0'},'nodes':[%s],'extensions':{'KHR_implicit_shapes':{'shapes':[%s]},"
                    "'KHR_physics_rigid_bodies':{%s}}%s%s}",
                    parts.nodes ? parts.nodes : "", parts.shapes ? parts.shapes : "{'type':'box'},{'type':'sphere'}",
                    parts.physics ? parts.physics : "", parts.more ? "," : "", parts.more ? parts.more : ""));
}

static void free_result(void *gltf) {
    phy_gltf_free(gltf);
}

const phy_gltf *keep_result(phy_gltf *gltf) {
    return gltf ? release_later(free_result, gltf) : NULL;
}

const phy_gltf *try_load(phy_world *world, const char *text, const phy_gltf_def *def) {
    return keep_result(phy_gltf_load_memory(world, text, strlen(text), def));
}

const phy_gltf *load_document(phy_world *world, document parts) {
    const phy_gltf *gltf = try_load(world, document_text(parts), NULL);
    if (!gltf) {
        trial_fail(__FILE__, __LINE__, "%s", phy_last_error().message);
    }
    return gltf;
}

const char *replaced(const char *text, const char *from, const char *to) {
    const char *found = strstr(text, quoted(format_text("%s", from)));
    expect(found != NULL);
    return quoted(format_text("%.*s%s%s", (int)(found - text), text, to, found + strlen(from)));
}
