/* VRM's reference solver moves the tail of each bone alone. In each frame of length h, it adds h * stiffness along the
 * bone's rest direction and h * gravityPower along gravity to the tail's displacement, and takes the share dragForce
 * from that. So the tail has accelerations of stiffness / h and gravityPower / h, and loses speed at the rate
 * dragForce / h.
 *
 * A rig's bone also carries those beneath it. An acceleration a across it gives a torque of a * sum(m r) over them all,
 * so a spring of (stiffness / h) * sum(m r) lets it turn by the same small angle as the reference does. */
#include "io/gltf/vrm/rig.h"

#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/gltf/nodes.h"

/* Per second: 1 / h. The format leaves it open, and avatars are tuned at this rate. */
static const float frame_rate = 60;

/* m/s^2: the world's gravity in which a bone gets just the acceleration that the file asks for. */
static const float standard_gravity = 9.81f;

/* kg. The format has no masses, and only what a bone does to other bodies depends on it. */
static const float bone_mass = 0.01f;

/* m: files often give a radius of 0, which no shape can have. */
static const float least_radius = 0.004f;

/* Those that <physics/rig.h> allows. */
static const float narrowest_cone = 0.01f, widest_cone = 3, most_hertz = 1000, most_damping_ratio = 1000;

/* What a node is to the rig. */
typedef struct node_role {
    const gltf_spring_bone *spring;
    const gltf_spring_bone *swung_by; /* its own, or the nearest above it */
    bool is_needed;                   /* it is a bone of the rig */
    bool is_barred;                   /* it has a body, or is beneath one that has */
    size_t bone;                      /* its index in the rig */
    float moment, inertia;            /* sum(r) and sum(r^2) about its origin, of the cloth that it carries */
} node_role;

typedef struct rig_builder {
    gltf_reader *reader;
    const gltf_springs *springs;
    node_role *roles;  /* by node */
    size_t *limbs;     /* by collider: its index in the rig, or 0 if it is left out */
    import_list bones; /* phy_bone */
    float drag;        /* of the air, per second: the bones' mean */
} rig_builder;

static size_t ordered_node(const gltf_reader *reader, size_t position) {
    return ((const size_t *)reader->order.items)[position];
}

static void note_at(const rig_builder *builder, size_t node, const char *text) {
    gltf_at_node(builder->reader, &builder->reader->nodes[node]);
    import_note(builder->reader->job, PHY_IMPORT_LEFT_OUT, "%s", text);
}

static void mark_needed(const rig_builder *builder, size_t node) {
    for (; node != IMPORT_NONE && !builder->roles[node].is_needed; node = builder->reader->nodes[node].parent) {
        builder->roles[node].is_needed = true;
    }
}

/* Returns how many spring bones there are left. */
static size_t assign_roles(rig_builder *builder) {
    const gltf_reader *reader = builder->reader;
    const gltf_spring_bone *bones = builder->springs->bones.items;
    for (size_t i = 0; i < builder->springs->bones.count; i++) {
        builder->roles[bones[i].node].spring = &bones[i];
    }
    size_t count = 0;
    for (size_t i = 0; i < reader->order.count; i++) {
        const size_t index = ordered_node(reader, i), parent = reader->nodes[index].parent;
        node_role *role = &builder->roles[index];
        role->is_barred = reader->nodes[index].owner != IMPORT_NONE;
        if (role->spring && role->is_barred) {
            note_at(builder, index, "a spring bone that is part of a body does not swing");
            role->spring = NULL;
        }
        role->swung_by = role->spring || parent == IMPORT_NONE ? role->spring : builder->roles[parent].swung_by;
        if (role->spring) {
            mark_needed(builder, index);
            builder->drag += (frame_rate * role->spring->drag - builder->drag) / (float)++count;
        }
    }
    return count;
}

static phy_bone *add_bone(rig_builder *builder, phy_node node, phy_bone_mode mode, phy_vec3 from, phy_vec3 to,
                          float radius) {
    const phy_vec3 span = phy_vec3_sub(to, from);
    const float half_length = phy_vec3_length(span) / 2;
    radius = fmaxf(radius, least_radius);
    phy_bone *bone = IMPORT_APPEND(builder->reader->job, &builder->bones, phy_bone);
    *bone = phy_bone_default(node, mode,
                             half_length > 0 ? phy_shape_capsule(radius, half_length) : phy_shape_sphere(radius));
    bone->shape_pose.position = phy_vec3_lerp(from, to, 0.5f);
    if (half_length > 0) {
        bone->shape_pose.rotation = phy_quat_between(phy_vec3_make(0, 1, 0), phy_vec3_normalize(span));
    }
    bone->mass = bone_mass;
    return bone;
}

/* Adds a piece of cloth to the sums of the bones that carry it. It is taken as a rod with the ball of its radius. */
static void add_load(const rig_builder *builder, size_t node, const phy_bone *piece) {
    const gltf_node *nodes = builder->reader->nodes;
    const phy_vec3 center = phy_pose_transform(nodes[node].in_root, piece->shape_pose.position);
    const float radius = piece->shape.radius, half = phy_vec3_length(piece->shape_pose.position) + radius / 2;
    for (; node != IMPORT_NONE && builder->roles[node].swung_by; node = nodes[node].parent) {
        const float arm = phy_vec3_distance(center, nodes[node].in_root.position);
        builder->roles[node].moment += arm;
        builder->roles[node].inertia += arm * arm + half * half / 3 + 0.3f * radius * radius;
    }
}

/* A node between two spring bones must be cloth too, and is kept from turning. */
static void add_node(rig_builder *builder, size_t index) {
    const gltf_node *node = &builder->reader->nodes[index];
    node_role *role = &builder->roles[index];
    const bool hangs = node->parent != IMPORT_NONE && builder->roles[node->parent].swung_by;
    const phy_bone_mode mode = hangs ? PHY_BONE_SIMULATE : role->spring ? PHY_BONE_PINNED : PHY_BONE_ANIMATED;
    role->bone = builder->bones.count;
    phy_bone *bone =
        add_bone(builder, node->made, mode, phy_vec3_zero(), role->spring ? role->spring->tail : phy_vec3_zero(),
                 role->spring ? role->spring->radius : 0);
    bone->cone = role->spring ? widest_cone : narrowest_cone;
    add_load(builder, index, bone);
}

/* The air gives every bone the mean drag, and a bone's joint whatever it has above that. */
static void tune_spring(const rig_builder *builder, const node_role *role) {
    phy_bone *bone = (phy_bone *)builder->bones.items + role->bone;
    const float rate = sqrtf(frame_rate * role->spring->stiffness * role->moment / role->inertia);
    const float damping = fmaxf(frame_rate * role->spring->drag - builder->drag, 0);
    bone->hertz = fminf(rate / (2 * PHY_PI), most_hertz);
    bone->damping_ratio = rate > 0 ? fminf(damping / (2 * rate), most_damping_ratio) : 0;
}

static bool can_be_limb(const rig_builder *builder, size_t node) {
    return node != IMPORT_NONE && !builder->roles[node].swung_by && !builder->roles[node].is_barred;
}

static void mark_limbs(const rig_builder *builder) {
    const gltf_spring_collider *colliders = builder->springs->colliders.items;
    for (size_t i = 0; i < builder->springs->colliders.count; i++) {
        if (can_be_limb(builder, colliders[i].node)) {
            mark_needed(builder, colliders[i].node);
        } else if (colliders[i].node != IMPORT_NONE) {
            note_at(builder, colliders[i].node, "a spring collider cannot be on a spring bone or on a body");
        }
    }
}

/* A bone has one shape, so each collider gets a node of its own. */
static void add_limbs(rig_builder *builder) {
    import_job *job = builder->reader->job;
    const gltf_spring_collider *colliders = builder->springs->colliders.items;
    for (size_t i = 0; i < builder->springs->colliders.count; i++) {
        if (can_be_limb(builder, colliders[i].node)) {
            phy_node_def def = phy_node_def_default();
            def.parent = builder->reader->nodes[colliders[i].node].made;
            def.name = import_format(job, "%s/collider %zu", phy_node_name(job->world, def.parent), i);
            const phy_node node = phy_node_create(job->world, &def);
            import_require(job, node.id != 0);
            builder->limbs[i] = builder->bones.count;
            add_bone(builder, node, PHY_BONE_FOLLOW, colliders[i].ends[0], colliders[i].ends[1], colliders[i].radius);
        }
    }
}

/* The rig applies no gravity of its own, so that each bone can have its share of the world's. */
static phy_rig create_rig(const rig_builder *builder) {
    import_job *job = builder->reader->job;
    phy_rig_def def = phy_rig_def_default(builder->bones.items, builder->bones.count);
    def.name = "spring bones";
    def.limb_filter.mask = def.cloth_filter.membership; /* they shape the hair, and may be far larger than the avatar */
    def.settings.flags = PHY_RIG_LOCAL_GRAVITY;
    def.settings.gravity = phy_vec3_zero();
    def.settings.drag = builder->drag;
    def.settings.motion_share = builder->springs->has_center ? def.settings.motion_share : 1;
    import_nowhere(job);
    const phy_rig rig = phy_rig_create(job->world, &def);
    import_require(job, rig.id != 0);
    if (phy_node_set_parent(job->world, (phy_node){rig.id}, job->root, PHY_KEEP_WORLD) != PHY_OK) {
        phy_rig_destroy(job->world, rig);
        import_require(job, false);
    }
    return rig;
}

static void finish_cloth(const rig_builder *builder, phy_rig rig, const node_role *role) {
    import_job *job = builder->reader->job;
    const phy_body body = phy_rig_body(job->world, rig, role->bone);
    const gltf_spring_bone *spring = role->spring;
    const float gravity_scale = frame_rate * role->swung_by->gravity / standard_gravity;
    import_check(job, phy_body_set_gravity_scale(job->world, body, gravity_scale));
    for (size_t i = 0; i < builder->springs->colliders.count; i++) {
        if (builder->limbs[i] && !(spring && spring->colliders->words[i / 64] >> i % 64 & 1)) {
            const phy_body limb = phy_rig_body(job->world, rig, builder->limbs[i]);
            import_check(job, phy_body_set_pair_excluded(job->world, body, limb, true));
        }
    }
}

void gltf_create_rig(gltf_reader *reader, const gltf_springs *springs, phy_gltf *result) {
    import_job *job = reader->job;
    if (springs->bones.count == 0) {
        return;
    }
    rig_builder builder = {.reader = reader,
                           .springs = springs,
                           .roles = import_allocate(job, reader->node_count, sizeof(node_role)),
                           .limbs = import_allocate(job, springs->colliders.count, sizeof(size_t))};
    if (assign_roles(&builder) == 0) {
        return;
    }
    mark_limbs(&builder);
    add_bone(&builder, job->root, PHY_BONE_ANIMATED, phy_vec3_zero(), phy_vec3_zero(), 0);
    for (size_t i = 0; i < reader->order.count && builder.bones.count <= PHY_MAX_RIG_BONES; i++) {
        if (builder.roles[ordered_node(reader, i)].is_needed) {
            add_node(&builder, ordered_node(reader, i));
        }
    }
    add_limbs(&builder);
    for (size_t i = 0; i < reader->node_count; i++) {
        if (builder.roles[i].spring && builder.roles[i].bone) {
            tune_spring(&builder, &builder.roles[i]);
        }
    }
    result->rig = create_rig(&builder);
    for (size_t i = 0; i < reader->node_count; i++) {
        if (builder.roles[i].is_needed && builder.roles[i].swung_by) {
            finish_cloth(&builder, result->rig, &builder.roles[i]);
        }
    }
    phy_node *nodes = import_keep(job, builder.bones.count, sizeof *nodes);
    for (size_t i = 0; i < builder.bones.count; i++) {
        nodes[i] = ((const phy_bone *)builder.bones.items)[i].node;
    }
    result->bones = nodes;
    result->bone_count = builder.bones.count;
}
