#include "io/gltf/nodes.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/gltf/values.h"

static phy_vec3 signs_of(phy_vec3 v) {
    return phy_vec3_make(v.x < 0 ? -1 : 1, v.y < 0 ? -1 : 1, v.z < 0 ? -1 : 1);
}

void gltf_set_transform(gltf_node *node, phy_vec3 translation, phy_quat rotation, phy_vec3 scale) {
    node->rotation = rotation;
    node->mirror = signs_of(scale);
    node->local = (gltf_affine){gltf_linear_scale_axes(gltf_linear_from_rotation(rotation), scale), translation};
}

static void read_transform(const gltf_reader *reader, gltf_node *node) {
    float m[16];
    if (gltf_numbers(reader, node->json, "matrix", m, 16)) {
        node->local =
            (gltf_affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
        node->rotation = phy_quat_identity();
        node->mirror = signs_of(phy_vec3_make(gltf_linear_determinant(node->local.linear), 1, 1));
        return;
    }
    gltf_set_transform(node, gltf_vector(reader, node->json, "translation", phy_vec3_zero()),
                       gltf_rotation(reader, node->json, "rotation"),
                       gltf_vector(reader, node->json, "scale", phy_vec3_make(1, 1, 1)));
}

static void read_node(gltf_reader *reader, gltf_node *node, const json_t *json) {
    const json_t *physics = gltf_extension(reader, json, GLTF_PHYSICS);
    node->json = json;
    node->parent = IMPORT_NONE;
    node->motion = gltf_object(reader, physics, "motion");
    node->collider = gltf_object(reader, physics, "collider");
    node->trigger = gltf_object(reader, physics, "trigger");
    node->joint = gltf_object(reader, physics, "joint");
    reader->has_no_physics &= !node->motion && !node->collider && !node->trigger && !node->joint;
    gltf_reference(reader, json, "mesh", reader->document, "meshes");
    read_transform(reader, node);
}

static void adopt_children(const gltf_reader *reader, size_t parent) {
    const json_t *children = gltf_array(reader, reader->nodes[parent].json, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const size_t child = gltf_index_at(reader, children, i, reader->node_count, "nodes");
        if (reader->nodes[child].parent != IMPORT_NONE) {
            gltf_fail(reader, children, NULL,
                      "node %zu is already a child of node %zu; nodes must form trees, with "
                      "no cycle and one parent each",
                      child, reader->nodes[child].parent);
        }
        reader->nodes[child].parent = parent;
    }
}

/* Climbs from each node to one whose depth is known, then writes the depths on the way, so the work is linear. */
static void check_depths(const gltf_reader *reader) {
    const gltf_node *nodes = reader->nodes;
    size_t *depths = import_allocate(reader->job, reader->node_count, sizeof *depths);
    for (size_t start = 0; start < reader->node_count; start++) {
        size_t top = start, depth = 0;
        for (; top != IMPORT_NONE && depths[top] == 0; top = nodes[top].parent) {
            if (++depth > reader->node_count) {
                gltf_fail(reader, nodes[top].json, "children", "the node is its own ancestor, in a cycle");
            }
        }
        depth += top == IMPORT_NONE ? 0 : depths[top];
        if (depth > PHY_IMPORT_MAX_DEPTH) {
            gltf_at_node(reader, &nodes[start]);
            import_fail(reader->job, PHY_ERROR_LIMIT, "its depth is %zu, and the limit is %d", depth,
                        PHY_IMPORT_MAX_DEPTH);
        }
        for (size_t i = start; i != top; i = nodes[i].parent) {
            depths[i] = depth--;
        }
    }
}

void gltf_read_nodes(gltf_reader *reader) {
    const json_t *nodes = gltf_array(reader, reader->document, "nodes");
    reader->node_count = json_array_size(nodes);
    if (reader->node_count > PHY_IMPORT_MAX_NODES) {
        import_at(reader->job, "/nodes");
        import_fail(reader->job, PHY_ERROR_LIMIT, "there are %zu, and the limit is %d", reader->node_count,
                    PHY_IMPORT_MAX_NODES);
    }
    reader->nodes = import_allocate(reader->job, reader->node_count, sizeof *reader->nodes);
    reader->has_no_physics = true;
    for (size_t i = 0; i < reader->node_count; i++) {
        read_node(reader, &reader->nodes[i], gltf_object_at(reader, nodes, i));
    }
    for (size_t i = 0; i < reader->node_count; i++) {
        adopt_children(reader, i);
    }
    check_depths(reader);
}

void gltf_at_node(const gltf_reader *reader, const gltf_node *node) {
    const char *name = gltf_string(reader, node->json, "name");
    import_at(reader->job, name ? "node %td \"%.200s\"" : "node %td", node - reader->nodes, name);
}

gltf_node *gltf_node_reference(const gltf_reader *reader, const json_t *object, const char *key) {
    gltf_require(reader, object, key);
    return &reader->nodes[gltf_index(reader, object, key, reader->node_count, "nodes")];
}

bool gltf_is_beneath(const gltf_reader *reader, const gltf_node *node, const gltf_node *ancestor) {
    size_t above = node->parent;
    while (above != IMPORT_NONE && &reader->nodes[above] != ancestor) {
        above = reader->nodes[above].parent;
    }
    return above != IMPORT_NONE;
}

void gltf_place_node(gltf_node *node, const gltf_node *parent) {
    const gltf_affine local = gltf_affine_multiply((gltf_affine){parent->stretch, {0, 0, 0}}, node->local);
    node->mirror = phy_vec3_multiply(parent->mirror, node->mirror);
    const phy_quat rotation = gltf_linear_rotation(gltf_linear_scale_axes(local.linear, node->mirror), node->rotation);
    node->in_scene = true;
    node->in_parent = phy_pose_make(local.origin, rotation);
    node->in_root = phy_pose_multiply(parent->in_root, node->in_parent);
    node->stretch = gltf_linear_unrotate(local.linear, rotation);
}

static void place_tree(gltf_reader *reader, size_t index, const gltf_node *parent) {
    gltf_node *node = &reader->nodes[index];
    gltf_place_node(node, parent);
    node->motion_node = node->motion ? index : parent->motion_node;
    *IMPORT_APPEND(reader->job, &reader->order, size_t) = index;
    const json_t *children = gltf_array(reader, node->json, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        place_tree(reader, gltf_index_at(reader, children, i, reader->node_count, "nodes"), node);
    }
}

static const json_t *choose_scene(const gltf_reader *reader, int wanted) {
    const json_t *scenes = gltf_array(reader, reader->document, "scenes");
    if (wanted == -1) {
        const json_t *scene = gltf_reference(reader, reader->document, "scene", reader->document, "scenes");
        return scene || json_array_size(scenes) == 0 ? scene : gltf_object_at(reader, scenes, 0);
    }
    if (wanted < 0 || (size_t)wanted >= json_array_size(scenes)) {
        import_nowhere(reader->job);
        import_fail(reader->job, PHY_ERROR_INVALID, "the def asks for scene %d, and the file has %zu", wanted,
                    json_array_size(scenes));
    }
    return gltf_object_at(reader, scenes, (size_t)wanted);
}

/* A file without scenes gives all its trees. */
const char *gltf_place_scene(gltf_reader *reader, int scene) {
    const gltf_node origin = {.mirror = {1, 1, 1},
                              .in_root = phy_pose_identity(),
                              .stretch = gltf_linear_identity(),
                              .motion_node = IMPORT_NONE};
    const json_t *chosen = choose_scene(reader, scene);
    const json_t *roots = gltf_array(reader, chosen, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const size_t index = gltf_index_at(reader, roots, i, reader->node_count, "nodes");
        if (reader->nodes[index].parent != IMPORT_NONE || reader->nodes[index].in_scene) {
            gltf_fail(reader, roots, NULL, "node %zu is listed twice or has a parent, but must be a root", index);
        }
        place_tree(reader, index, &origin);
    }
    for (size_t i = 0; !chosen && i < reader->node_count; i++) {
        if (reader->nodes[i].parent == IMPORT_NONE) {
            place_tree(reader, i, &origin);
        }
    }
    return gltf_string(reader, chosen, "name");
}

void gltf_note_animations(gltf_reader *reader) {
    const json_t *animations = gltf_array(reader, reader->document, "animations");
    for (size_t i = 0; i < json_array_size(animations); i++) {
        const json_t *channels = gltf_array(reader, gltf_object_at(reader, animations, i), "channels");
        for (size_t k = 0; k < json_array_size(channels); k++) {
            const json_t *target = gltf_object(reader, gltf_object_at(reader, channels, k), "target");
            const gltf_node *node = gltf_has(target, "node") ? gltf_node_reference(reader, target, "node") : NULL;
            if (node && node->carries_physics) {
                gltf_at_node(reader, node);
                import_note(reader->job, PHY_IMPORT_LEFT_OUT, "its animation is not played");
            }
        }
    }
}
