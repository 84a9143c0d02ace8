#include "io/gltf/geometry.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/gltf/implicit.h"

#include <string.h>

/* Compared as bytes, so it is zeroed before it is filled. */
typedef struct mesh_key {
    const json_t *shape, *mesh;
    const gltf_node *node;
    bool children;
    gltf_form form;
    gltf_linear stretch;
} mesh_key;

typedef struct mesh_plan {
    mesh_key key;
    size_t unstretched; /* decomposing is slow, so it is done once, and this plan's result stretched */
    bool made;
    phy_mesh *mesh;
} mesh_plan;

static gltf_source source_of(const mesh_key *key) {
    return (gltf_source){key->shape, key->mesh, key->node, key->children};
}

static bool is_unstretched(gltf_linear stretch) {
    phy_vec3 scale;
    return gltf_linear_is_scale(stretch, &scale) && stretch.x.x == 1 && stretch.y.y == 1 && stretch.z.z == 1;
}

size_t gltf_plan_mesh(gltf_reader *reader, gltf_source source, gltf_form form, gltf_linear stretch) {
    mesh_plan plan;
    memset(&plan, 0, sizeof plan);
    plan.key.shape = source.shape;
    plan.key.mesh = source.mesh;
    plan.key.node = source.node;
    plan.key.children = source.children;
    plan.key.form = form;
    plan.key.stretch = stretch;
    const json_t *known = json_object_getn(reader->plan_index, (const char *)&plan.key, sizeof plan.key);
    if (known) {
        return (size_t)json_integer_value(known);
    }
    plan.unstretched = form == GLTF_CONVEX_PARTS && !is_unstretched(stretch) && gltf_linear_determinant(stretch) != 0
                           ? gltf_plan_mesh(reader, source, form, gltf_linear_identity())
                           : IMPORT_NONE;
    if (!source.shape) {
        gltf_gather_triangles(reader, source, stretch, true);
    }
    const size_t index = reader->plans.count;
    *IMPORT_APPEND(reader->job, &reader->plans, mesh_plan) = plan;
    if (json_object_setn_new_nocheck(reader->plan_index, (const char *)&plan.key, sizeof plan.key,
                                     json_integer((json_int_t)index)) != 0) {
        import_fail(reader->job, PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    return index;
}

static phy_mesh *stretch_hulls(gltf_reader *reader, const phy_mesh *hulls, gltf_linear stretch) {
    if (!hulls) {
        return NULL;
    }
    phy_mesh_def def = phy_mesh_definition(hulls);
    import_soup_clear(&reader->soup);
    phy_vec3 *corners = import_extend(reader->job, &reader->soup.vertices, def.vertex_count, sizeof *corners);
    for (size_t i = 0; i < def.vertex_count; i++) {
        corners[i] = gltf_linear_apply(stretch, def.vertices[i]);
    }
    def.vertices = corners;
    return import_mesh(reader->job, def);
}

static phy_mesh *make_mesh(gltf_reader *reader, const mesh_key *key) {
    import_soup *soup = &reader->soup;
    import_soup_clear(soup);
    if (key->shape) {
        gltf_gather_shape(reader, key->shape, key->stretch);
    } else {
        gltf_gather_triangles(reader, source_of(key), key->stretch, false);
    }
    if (soup->vertices.count == 0) {
        import_note(reader->job, PHY_IMPORT_LEFT_OUT, "its geometry has no triangles");
        return NULL;
    }
    return key->form == GLTF_SURFACE ? import_surface(reader->job, soup)
           : key->form == GLTF_HULL  ? import_hull(reader->job, soup, NULL)
                                     : import_convex_parts(reader->job, soup);
}

phy_mesh *gltf_planned_mesh(gltf_reader *reader, size_t plan) {
    mesh_plan *planned = (mesh_plan *)reader->plans.items + plan;
    if (!planned->made) {
        planned->made = true;
        planned->mesh =
            planned->unstretched == IMPORT_NONE
                ? make_mesh(reader, &planned->key)
                : stretch_hulls(reader, gltf_planned_mesh(reader, planned->unstretched), planned->key.stretch);
    }
    return planned->mesh;
}
