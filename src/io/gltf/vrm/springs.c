#include "io/gltf/vrm/springs.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/gltf/nodes.h"
#include "io/gltf/values.h"

/* m: how far VRM 0.x carries a chain on past a node with no child. */
static const float leaf_length = 0.07f;

/* m: a shorter bone has no direction to swing in. */
static const float least_length = 1e-4f;

static const phy_vec3 down = {0, -1, 0};

typedef struct spring_reader {
    gltf_reader *reader;
    bool is_legacy; /* VRM 0.x */
    gltf_springs springs;
    gltf_collider_set *groups;
    size_t group_count;
} spring_reader;

static void limit_count(const spring_reader *in, size_t count, const char *what) {
    if (count > PHY_MAX_RIG_BONES) {
        import_nowhere(in->reader->job);
        import_fail(in->reader->job, PHY_ERROR_LIMIT, "the avatar is past the limit of %d %s", PHY_MAX_RIG_BONES, what);
    }
}

/* VRM 0.x writes -1 for a reference to nothing. */
static bool is_none(const spring_reader *in, const json_t *index) {
    return in->is_legacy && json_number_value(index) == -1;
}

/* VRM 0.x has vectors as objects, in Unity's axes, whose Z is the opposite of glTF's. */
static phy_vec3 read_vector(const spring_reader *in, const json_t *object, const char *key, phy_vec3 fallback) {
    const gltf_reader *reader = in->reader;
    if (!in->is_legacy || !gltf_has(object, key)) {
        return gltf_vector(reader, object, key, fallback);
    }
    const json_t *v = gltf_object(reader, object, key);
    return phy_vec3_make(gltf_number(reader, v, "x", 0), gltf_number(reader, v, "y", 0),
                         -gltf_number(reader, v, "z", 0));
}

static void add_collider(spring_reader *in, const json_t *owner, const json_t *shape, bool is_capsule) {
    gltf_reader *reader = in->reader;
    limit_count(in, in->springs.colliders.count + 1, "colliders");
    gltf_spring_collider *collider = IMPORT_APPEND(reader->job, &in->springs.colliders, gltf_spring_collider);
    const gltf_node *node =
        is_none(in, json_object_get(owner, "node")) ? NULL : gltf_node_reference(reader, owner, "node");
    collider->node = node && node->in_scene && shape ? (size_t)(node - reader->nodes) : IMPORT_NONE;
    collider->radius = gltf_not_negative(reader, shape, "radius", 0);
    for (size_t i = 0; node && i < 2; i++) {
        const char *key = i == 1 && is_capsule ? "tail" : "offset";
        collider->ends[i] = gltf_linear_apply(node->stretch, read_vector(in, shape, key, phy_vec3_zero()));
    }
}

static void read_colliders(spring_reader *in, const json_t *colliders) {
    const gltf_reader *reader = in->reader;
    for (size_t i = 0; i < json_array_size(colliders); i++) {
        const json_t *collider = gltf_object_at(reader, colliders, i), *shape = gltf_object(reader, collider, "shape");
        const json_t *sphere = gltf_object(reader, shape, "sphere"), *capsule = gltf_object(reader, shape, "capsule");
        if (!sphere && !capsule) {
            import_at(reader->job, "spring collider %zu", i);
            import_note(reader->job, PHY_IMPORT_LEFT_OUT, "it is neither a sphere nor a capsule");
        }
        add_collider(in, collider, sphere ? sphere : capsule, !sphere);
    }
}

/* A group of VRM 0.x holds its spheres itself. */
static void read_groups(spring_reader *in, const json_t *groups) {
    const gltf_reader *reader = in->reader;
    in->group_count = json_array_size(groups);
    limit_count(in, in->group_count, "collider groups");
    in->groups = import_allocate(reader->job, in->group_count, sizeof *in->groups);
    for (size_t i = 0; i < in->group_count; i++) {
        const json_t *group = gltf_object_at(reader, groups, i), *members = gltf_array(reader, group, "colliders");
        for (size_t k = 0; k < json_array_size(members); k++) {
            size_t index = in->springs.colliders.count;
            if (in->is_legacy) {
                add_collider(in, group, gltf_object_at(reader, members, k), false);
            } else {
                index = gltf_index_at(reader, members, k, index, "colliders");
            }
            in->groups[i].words[index / 64] |= UINT64_C(1) << index % 64;
        }
    }
}

/* Reads what the bones of a spring share. */
static const gltf_collider_set *begin_spring(spring_reader *in, const json_t *spring, size_t index) {
    const gltf_reader *reader = in->reader;
    const json_t *groups = gltf_array(reader, spring, "colliderGroups");
    gltf_collider_set *set = import_allocate(reader->job, 1, sizeof *set);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        if (!is_none(in, json_array_get(groups, i))) {
            const gltf_collider_set *group = &in->groups[gltf_index_at(reader, groups, i, in->group_count, "groups")];
            for (size_t word = 0; word < IMPORT_COUNT_OF(set->words); word++) {
                set->words[word] |= group->words[word];
            }
        }
    }
    import_at(reader->job, "spring %zu", index);
    if (gltf_has(spring, "center") && !is_none(in, json_object_get(spring, "center"))) {
        in->springs.has_center = true;
        import_note(reader->job, PHY_IMPORT_APPROXIMATED,
                    "in place of its center, the whole rig feels only a share of the avatar's motion");
    }
    return set;
}

static gltf_spring_bone read_settings(const spring_reader *in, const json_t *json, const gltf_collider_set *colliders) {
    const gltf_reader *reader = in->reader;
    const phy_vec3 gravity =
        phy_vec3_scale(read_vector(in, json, "gravityDir", down), gltf_number(reader, json, "gravityPower", 0));
    if (hypotf(gravity.x, gravity.z) > 0.01f * fabsf(gravity.y)) {
        import_note(reader->job, PHY_IMPORT_LEFT_OUT, "the sideways part of its gravity is not applied");
    }
    return (gltf_spring_bone){
        .radius = gltf_not_negative(reader, json, "hitRadius", 0),
        .stiffness = gltf_not_negative(reader, json, in->is_legacy ? "stiffiness" : "stiffness", 1), /* sic */
        .drag = fminf(gltf_not_negative(reader, json, "dragForce", 0.5f), 1),
        .gravity = -gravity.y,
        .colliders = colliders};
}

/* `tail` is relative to the scene's root. */
static void add_bone(spring_reader *in, gltf_spring_bone bone, gltf_node *node, phy_vec3 tail) {
    bone.node = (size_t)(node - in->reader->nodes);
    bone.tail = phy_pose_untransform(node->in_root, tail);
    node->is_spring = true;
    if (phy_vec3_length(bone.tail) >= least_length) {
        limit_count(in, in->springs.bones.count + 1, "spring bones");
        *IMPORT_APPEND(in->reader->job, &in->springs.bones, gltf_spring_bone) = bone;
    }
}

/* Each joint but the last is a bone that ends at the next. */
static void read_chain(spring_reader *in, const json_t *joints, const gltf_collider_set *colliders) {
    const gltf_reader *reader = in->reader;
    for (size_t i = 0; i + 1 < json_array_size(joints); i++) {
        const json_t *joint = gltf_object_at(reader, joints, i), *next = gltf_object_at(reader, joints, i + 1);
        gltf_node *head = gltf_node_reference(reader, joint, "node");
        const gltf_node *tail = gltf_node_reference(reader, next, "node");
        if (head->is_spring) {
            import_note(reader->job, PHY_IMPORT_LEFT_OUT, "a joint that is in an earlier spring keeps its settings");
        } else if (!gltf_is_beneath(reader, tail, head)) {
            gltf_fail(reader, next, "node", "must be a descendant of the node of the joint before it");
        } else if (head->in_scene) {
            add_bone(in, read_settings(in, joint, colliders), head, tail->in_root.position);
        }
    }
}

/* In VRM 0.x, a node and all beneath it are bones, each of which ends at its first child. */
static void read_tree(spring_reader *in, const gltf_spring_bone *settings, gltf_node *node) {
    const gltf_reader *reader = in->reader;
    if (node->is_spring || !node->in_scene) {
        return;
    }
    const json_t *children = gltf_array(reader, node->json, "children");
    const phy_vec3 at = node->in_root.position;
    const phy_vec3 from = node->parent == IMPORT_NONE ? phy_vec3_zero() : reader->nodes[node->parent].in_root.position;
    phy_vec3 tail = phy_vec3_add_scaled(at, phy_vec3_normalize(phy_vec3_sub(at, from)), leaf_length);
    if (json_array_size(children) > 0) {
        tail = reader->nodes[gltf_index_at(reader, children, 0, reader->node_count, "nodes")].in_root.position;
    }
    add_bone(in, *settings, node, tail);
    for (size_t i = 0; i < json_array_size(children); i++) {
        read_tree(in, settings, &reader->nodes[gltf_index_at(reader, children, i, reader->node_count, "nodes")]);
    }
}

static void read_bone_group(spring_reader *in, const json_t *group, const gltf_collider_set *colliders) {
    const gltf_reader *reader = in->reader;
    const gltf_spring_bone settings = read_settings(in, group, colliders);
    const json_t *roots = gltf_array(reader, group, "bones");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        if (!is_none(in, json_array_get(roots, i))) {
            read_tree(in, &settings, &reader->nodes[gltf_index_at(reader, roots, i, reader->node_count, "nodes")]);
        }
    }
}

gltf_springs gltf_read_springs(gltf_reader *reader) {
    const json_t *current = gltf_extension(reader, reader->document, "VRMC_springBone");
    const json_t *json =
        current ? current : gltf_object(reader, gltf_extension(reader, reader->document, "VRM"), "secondaryAnimation");
    spring_reader in = {.reader = reader, .is_legacy = !current};
    read_colliders(&in, gltf_array(reader, current, "colliders"));
    read_groups(&in, gltf_array(reader, json, "colliderGroups"));
    const json_t *springs = gltf_array(reader, json, current ? "springs" : "boneGroups");
    limit_count(&in, json_array_size(springs), "springs");
    for (size_t i = 0; i < json_array_size(springs); i++) {
        const json_t *spring = gltf_object_at(reader, springs, i);
        const gltf_collider_set *colliders = begin_spring(&in, spring, i);
        if (current) {
            read_chain(&in, gltf_array(reader, spring, "joints"), colliders);
        } else {
            read_bone_group(&in, spring, colliders);
        }
    }
    return in.springs;
}
