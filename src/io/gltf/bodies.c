#include "io/gltf/bodies.h"

#include "base/values.h"
#include "io/common/notes.h"
#include "io/gltf/instances.h"
#include "io/gltf/nodes.h"
#include "io/gltf/shapes.h"
#include "io/gltf/values.h"

/* A mass or a moment of 0 stands for infinity. */
static bool has_infinite_mass(const gltf_reader *reader, const json_t *motion) {
    return gltf_not_negative(reader, motion, "mass", 1) == 0;
}

static phy_body_type body_type(const gltf_reader *reader, const json_t *motion) {
    if (!motion) {
        return PHY_STATIC;
    }
    const bool is_immovable = has_infinite_mass(reader, motion) &&
                              phyi_is_zero(gltf_vector(reader, motion, "inertiaDiagonal", phy_vec3_zero()));
    return gltf_flag(reader, motion, "isKinematic") || is_immovable ? PHY_KINEMATIC : PHY_DYNAMIC;
}

/* Whether a collider or trigger needs a volume, rather than a surface. */
static bool must_be_solid(const gltf_reader *reader, const gltf_node *node, const json_t *user) {
    return user == node->trigger || (node->motion_node != IMPORT_NONE &&
                                     body_type(reader, reader->nodes[node->motion_node].motion) == PHY_DYNAMIC);
}

/* A scale of zero on all three axes switches a node's shapes off. */
static bool has_zero_scale(const gltf_node *node) {
    return gltf_linear_is_zero(node->stretch);
}

/* A node with no children, instances, weights or skin is keyed by its mesh, so that nodes which share a mesh share a
 * collider mesh. */
static gltf_source node_source(const gltf_reader *reader, const gltf_node *node, bool children) {
    if ((children && (node->instancing || gltf_has(node->json, "children"))) || gltf_has(node->json, "weights") ||
        gltf_has(node->json, "skin")) {
        return (gltf_source){.node = node, .children = children};
    }
    return (gltf_source){.mesh = gltf_reference(reader, node->json, "mesh", reader->document, "meshes")};
}

/* One collider to be made. */
typedef struct collider_site {
    const gltf_node *node;
    const json_t *user;      /* the node's collider or trigger, or NULL for a mesh of a plain file */
    const gltf_node *placed; /* the node, or one of its instances */
} collider_site;

/* IMPORT_NONE for an implicit shape. */
static size_t plan_geometry(gltf_reader *reader, collider_site site) {
    if (!site.user) {
        return gltf_plan_mesh(reader, node_source(reader, site.node, false), GLTF_SURFACE, site.placed->stretch);
    }
    const json_t *geometry = gltf_object(reader, site.user, "geometry");
    if (gltf_has(geometry, "shape")) {
        return IMPORT_NONE;
    }
    const gltf_node *from = gltf_has(geometry, "node") ? gltf_node_reference(reader, geometry, "node") : NULL;
    const gltf_source source =
        from ? node_source(reader, from, from != site.node || site.placed == site.node)
             : (gltf_source){.mesh = gltf_reference(reader, geometry, "mesh", reader->document, "meshes")};
    const gltf_form form = gltf_flag(reader, geometry, "convexHull")     ? GLTF_HULL
                           : must_be_solid(reader, site.node, site.user) ? GLTF_CONVEX_PARTS
                                                                         : GLTF_SURFACE;
    return gltf_plan_mesh(reader, source, form, site.placed->stretch);
}

/* A collider is repeated at each of its node's instances, unless its geometry is the node's tree, which has them. */
static void for_each_site(gltf_reader *reader, const gltf_node *node, const json_t *user,
                          void (*visit)(gltf_reader *, collider_site)) {
    const json_t *geometry = gltf_object(reader, user, "geometry");
    const bool is_own_tree = gltf_has(geometry, "node") && gltf_node_reference(reader, geometry, "node") == node &&
                             gltf_has(node->json, "children");
    if (!node->instancing || is_own_tree) {
        visit(reader, (collider_site){node, user, node});
        return;
    }
    const gltf_instances instances = gltf_open_instances(reader, node);
    for (size_t i = 0; i < instances.count; i++) {
        gltf_node instance = gltf_read_instance(reader, &instances, i);
        gltf_place_node(&instance, node);
        instance.in_owner = phy_pose_multiply(node->in_owner, instance.in_parent);
        if (!has_zero_scale(&instance)) {
            visit(reader, (collider_site){node, user, &instance});
        }
    }
}

static bool has_plain_mesh(const gltf_reader *reader, const gltf_node *node) {
    return reader->has_no_physics && gltf_has(node->json, "mesh") && !has_zero_scale(node);
}

static void for_each_collider(gltf_reader *reader, const gltf_node *node, void (*visit)(gltf_reader *, collider_site)) {
    if (has_zero_scale(node)) {
        return;
    }
    if (node->collider || has_plain_mesh(reader, node)) {
        for_each_site(reader, node, node->collider, visit);
    }
    if (gltf_has(node->trigger, "geometry")) {
        for_each_site(reader, node, node->trigger, visit);
    }
}

static void plan_collider(gltf_reader *reader, collider_site site) {
    plan_geometry(reader, site);
}

static void check_geometry(const gltf_reader *reader, const json_t *user) {
    gltf_require(reader, user, "geometry");
    const json_t *geometry = gltf_object(reader, user, "geometry");
    if (gltf_has(geometry, "shape") + gltf_has(geometry, "node") + gltf_has(geometry, "mesh") != 1) {
        gltf_fail(reader, geometry, NULL, "must have exactly one of shape, node and mesh");
    }
}

static void plan_compound_trigger(gltf_reader *reader, gltf_node *node) {
    const json_t *parts = gltf_array(reader, node->trigger, "nodes");
    node->is_anchor = true;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const size_t index = gltf_index_at(reader, parts, i, reader->node_count, "nodes");
        if (!gltf_is_beneath(reader, &reader->nodes[index], node) || !reader->nodes[index].trigger) {
            gltf_fail(reader, parts, NULL, "node %zu must be a descendant with a trigger of its own", index);
        }
        reader->nodes[index].in_compound = true;
    }
}

static void mark_as_physical(gltf_reader *reader, gltf_node *node) {
    while (node && !node->carries_physics) {
        node->carries_physics = true;
        node = node->parent == IMPORT_NONE ? NULL : &reader->nodes[node->parent];
    }
}

void gltf_plan_body(gltf_reader *reader, gltf_node *node) {
    if (node->collider) {
        check_geometry(reader, node->collider);
    }
    if (gltf_has(node->trigger, "nodes") && !gltf_has(node->trigger, "geometry")) {
        plan_compound_trigger(reader, node);
    } else if (node->trigger) {
        check_geometry(reader, node->trigger);
    }
    for_each_collider(reader, node, plan_collider);
    if (node->joint) {
        node->is_anchor = gltf_node_reference(reader, node->joint, "connectedNode")->is_anchor = true;
    }
    if (node->motion || node->collider || node->trigger || node->joint || has_plain_mesh(reader, node)) {
        mark_as_physical(reader, node);
    }
}

static bool has_own_body(const gltf_reader *reader, const gltf_node *node, const gltf_node *parent) {
    if (node->motion_node != IMPORT_NONE) {
        return node->motion != NULL;
    }
    const bool has_owner = parent && parent->owner != IMPORT_NONE;
    return node->collider || has_plain_mesh(reader, node) || (node->trigger && !node->in_compound) ||
           (node->is_anchor && !has_owner);
}

/* Velocities are given in the node's axes, which a negative scale mirrors. */
static void read_motion(const gltf_reader *reader, const gltf_node *node, phy_body_def *def) {
    const phy_quat rotation =
        phy_quat_multiply(phy_node_world_pose(reader->job->world, reader->job->root).rotation, node->in_root.rotation);
    const phy_vec3 linear = gltf_vector(reader, node->motion, "linearVelocity", phy_vec3_zero());
    const phy_vec3 angular = gltf_vector(reader, node->motion, "angularVelocity", phy_vec3_zero());
    const float handedness = node->mirror.x * node->mirror.y * node->mirror.z;
    def->linear_velocity = phy_quat_rotate(rotation, phy_vec3_multiply(linear, node->mirror));
    def->angular_velocity =
        phy_quat_rotate(rotation, phy_vec3_multiply(angular, phy_vec3_scale(node->mirror, handedness)));
    def->gravity_scale = gltf_number(reader, node->motion, "gravityFactor", 1);
    def->mass = gltf_not_negative(reader, node->motion, "mass", 0);
    if (def->type == PHY_DYNAMIC && has_infinite_mass(reader, node->motion)) {
        def->locks = PHY_LOCK_X | PHY_LOCK_Y | PHY_LOCK_Z;
        if (!phyi_is_zero(linear)) {
            import_note(reader->job, PHY_IMPORT_LEFT_OUT,
                        "its linear velocity is dropped: with an infinite mass and a finite inertia, it only turns");
            def->linear_velocity = phy_vec3_zero();
        }
    }
}

static void create_body(gltf_reader *reader, gltf_node *node, const gltf_node *parent) {
    import_job *job = reader->job;
    phy_body_def def = phy_body_def_default(body_type(reader, node->motion));
    /* A kinematic body would follow a moving parent, where the extension has every motion independent. */
    const bool is_detached = !parent || (def.type == PHY_KINEMATIC && parent->motion_node != IMPORT_NONE);
    def.parent = is_detached ? job->root : parent->made;
    def.pose = is_detached ? node->in_root : node->in_parent;
    def.name = gltf_string(reader, node->json, "name");
    if (node->motion) {
        read_motion(reader, node, &def);
    }
    node->body = phy_body_create(job->world, &def);
    import_require(job, node->body.id != 0);
    node->made = phy_body_node(job->world, node->body);
    node->owner = (size_t)(node - reader->nodes);
    node->in_owner = phy_pose_identity();
}

void gltf_create_node(gltf_reader *reader, gltf_node *node) {
    const gltf_node *parent = node->parent == IMPORT_NONE ? NULL : &reader->nodes[node->parent];
    if (has_own_body(reader, node, parent)) {
        create_body(reader, node, parent);
        return;
    }
    phy_node_def def = phy_node_def_default();
    def.parent = parent ? parent->made : reader->job->root;
    def.pose = node->in_parent;
    def.name = gltf_string(reader, node->json, "name");
    node->made = phy_node_create(reader->job->world, &def);
    import_require(reader->job, node->made.id != 0);
    node->owner = parent ? parent->owner : IMPORT_NONE;
    if (node->owner != IMPORT_NONE) {
        node->body = parent->body;
        node->in_owner = phy_pose_multiply(parent->in_owner, node->in_parent);
    }
}

static size_t physics_index(const gltf_reader *reader, const json_t *user, const char *key, const char *list) {
    return gltf_index(reader, user, key, json_array_size(gltf_array(reader, reader->physics, list)), list);
}

static void create_collider(gltf_reader *reader, collider_site site) {
    const gltf_node *node = site.node;
    const json_t *user = site.user;
    phy_collider_def def = phy_collider_def_default(phy_shape_mesh(NULL));
    def.pose = site.placed->in_owner;
    def.is_trigger = user && user == node->trigger;
    def.user_data = (uint64_t)(node - reader->nodes);
    const size_t material = physics_index(reader, user, "physicsMaterial", "physicsMaterials");
    const size_t filter = physics_index(reader, user, "collisionFilter", "collisionFilters");
    def.material = material == IMPORT_NONE ? def.material : reader->materials[material];
    def.filter = filter == IMPORT_NONE ? def.filter : reader->filters[filter];
    const json_t *shape = gltf_reference(reader, gltf_object(reader, user, "geometry"), "shape",
                                         gltf_extension(reader, reader->document, GLTF_SHAPES), "shapes");
    if (!shape) {
        def.shape.mesh = gltf_planned_mesh(reader, plan_geometry(reader, site));
    }
    if (shape ? gltf_set_implicit_shape(reader, shape, site.placed, must_be_solid(reader, node, user), &def)
              : def.shape.mesh != NULL) {
        import_require(reader->job, phy_collider_create(reader->job->world, node->body, &def).id != 0);
    }
}

void gltf_create_colliders(gltf_reader *reader, gltf_node *node) {
    for_each_collider(reader, node, create_collider);
}

static float moment(float given) {
    return given == 0 ? INFINITY : given;
}

/* What the file does not give stays as the colliders make it. */
void gltf_set_mass(gltf_reader *reader, gltf_node *node) {
    const json_t *motion = node->motion;
    const bool has_center = gltf_has(motion, "centerOfMass"), has_inertia = gltf_has(motion, "inertiaDiagonal");
    if (!has_center && !has_inertia) {
        return;
    }
    phy_mass_properties mass = phy_body_mass_properties(reader->job->world, node->body);
    if (has_center) {
        mass.center = gltf_linear_apply(node->stretch, gltf_vector(reader, motion, "centerOfMass", phy_vec3_zero()));
    }
    if (has_inertia) {
        const phy_vec3 given = gltf_vector(reader, motion, "inertiaDiagonal", phy_vec3_zero());
        const phy_quat turn = gltf_rotation(reader, motion, "inertiaOrientation");
        const phy_vec3 flip = phy_vec3_scale(node->mirror, node->mirror.x * node->mirror.y * node->mirror.z);
        mass.inertia = phy_vec3_make(moment(given.x), moment(given.y), moment(given.z));
        mass.inertia_rotation = phy_quat_make(turn.x * flip.x, turn.y * flip.y, turn.z * flip.z, turn.w);
    }
    import_check(reader->job, phy_body_set_mass_properties(reader->job->world, node->body, &mass));
}
