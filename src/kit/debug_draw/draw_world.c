/* Walks a world for debug drawing. */
#include "base/check.h"
#include "base/containers/sort.h"
#include "base/memory.h"
#include "kit/debug_draw/draw_joint.h"
#include "kit/report.h"

static const uint32_t JOINT_LAYERS = PHY_DRAW_ROPES | PHY_DRAW_JOINTS | PHY_DRAW_LIMITS;
static const phy_aabb EVERYWHERE = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};

void phy_debug_draw_def_init(phy_debug_draw_def *def, size_t size) {
    const phy_debug_draw_def full = {
        .layers = PHY_DRAW_SHAPES | PHY_DRAW_ROPES, .marker_size = 0.2f, .interpolate = true, .bounds = EVERYWHERE};
    phyi_write_def(def, size, &full, sizeof full);
}

static phy_vec3 corner_of(phy_aabb box, unsigned bits) {
    return phy_vec3_make(bits & 1u ? box.upper.x : box.lower.x, bits & 2u ? box.upper.y : box.lower.y,
                         bits & 4u ? box.upper.z : box.lower.z);
}

static void draw_bounds(const phyi_pen *pen, phy_aabb box) {
    for (unsigned corner = 0; corner < 8; corner++) {
        for (unsigned bit = 1; bit < 8; bit *= 2) {
            if (!(corner & bit)) {
                phyi_pen_line(pen, corner_of(box, corner), corner_of(box, corner | bit), PHY_DRAW_BOUNDS);
            }
        }
    }
}

static void draw_chain(const phyi_pen *pen, const phy_mesh *mesh, phy_pose pose) {
    const phy_mesh_def def = phy_mesh_definition(mesh);
    for (size_t i = 0; def.type == PHY_MESH_CHAIN && i < def.triangle_count; i++) {
        phyi_pen_line(pen, phy_pose_transform(pose, def.vertices[i]),
                      phy_pose_transform(pose, def.vertices[(i + 1) % def.vertex_count]), PHY_DRAW_SHAPES);
    }
}

static void draw_collider(const phyi_pen *pen, phy_collider collider) {
    const phy_body body = phy_collider_body(pen->world, collider);
    if (!phy_body_is_enabled(pen->world, body)) {
        return;
    }
    const phy_collider_def def = phy_collider_definition(pen->world, collider);
    if (pen->def.shape && (pen->def.layers & PHY_DRAW_SHAPES)) {
        const phy_body_type type = phy_body_type_of(pen->world, body);
        const phy_drawn_shape drawn = {.shape = def.shape,
                                       .pose = phy_pose_multiply(phyi_pen_pose(pen, body), def.pose),
                                       .collider = collider,
                                       .body = body,
                                       .body_type = type,
                                       .is_asleep = type == PHY_DYNAMIC && !phy_body_is_awake(pen->world, body),
                                       .is_trigger = def.is_trigger};
        pen->def.shape(&drawn, pen->def.context);
    }
    if (pen->def.line && (pen->def.layers & PHY_DRAW_SHAPES) && def.shape.type == PHY_MESH) {
        draw_chain(pen, def.shape.mesh, phy_pose_multiply(phyi_pen_pose(pen, body), def.pose));
    }
    if ((pen->def.layers & PHY_DRAW_BOUNDS) && def.shape.type != PHY_PLANE) {
        draw_bounds(pen, phy_collider_bounds(pen->world, collider));
    }
}

typedef struct lists {
    PHYI_ARRAY(phy_collider) colliders;
    PHYI_ARRAY(phy_joint) joints;
    PHYI_ARRAY(phy_body) bodies;
    PHYI_ARRAY(phy_contact) contacts; /* of one body at a time */
} lists;

/* A world that is drawn whole is listed without its trees, which a game that makes no query need never build. */
static size_t list_colliders(const phyi_pen *pen, phy_collider *out, size_t capacity) {
    const phy_aabb box = pen->def.bounds;
    return phyi_same_vector(box.lower, EVERYWHERE.lower) && phyi_same_vector(box.upper, EVERYWHERE.upper)
               ? phy_world_colliders(pen->world, out, capacity)
               : phy_query_bounds(pen->world, box, out, capacity);
}

/* The bodies of the listed colliders, in order, and room for the contacts of any. */
static bool gather_bodies(const phyi_pen *pen, const phy_allocator *allocator, lists *all) {
    if (!PHYI_RESERVE(allocator, all->bodies, all->colliders.count)) {
        return false;
    }
    phy_body *bodies = all->bodies.items;
    for (uint32_t i = 0; i < all->colliders.count; i++) {
        bodies[i] = phy_collider_body(pen->world, all->colliders.items[i]);
    }
    phyi_sort(bodies, all->colliders.count, sizeof *bodies, phyi_id_precedes);
    for (uint32_t i = 0; i < all->colliders.count; i++) {
        if (i == 0 || bodies[i].id != bodies[i - 1].id) {
            bodies[all->bodies.count++] = bodies[i];
            const size_t count = phy_body_contacts(pen->world, bodies[i], NULL, 0);
            if (!PHYI_RESERVE(allocator, all->contacts, count)) {
                return false;
            }
        }
    }
    return true;
}

/* Gathers all that is needed first, so that running out of memory draws nothing. */
static bool gather(const phyi_pen *pen, const phy_allocator *allocator, lists *all) {
    const uint32_t layers = pen->def.layers;
    phy_clear_error();
    all->colliders.count = layers & ~JOINT_LAYERS ? (uint32_t)list_colliders(pen, NULL, 0) : 0;
    all->joints.count = layers & JOINT_LAYERS ? phy_world_stats(pen->world).joints : 0;
    if (phy_last_error().status != PHY_OK || !PHYI_RESERVE(allocator, all->colliders, all->colliders.count) ||
        !PHYI_RESERVE(allocator, all->joints, all->joints.count)) {
        return false;
    }
    if (all->colliders.count > 0) {
        list_colliders(pen, all->colliders.items, all->colliders.count);
    }
    phy_world_joints(pen->world, all->joints.items, all->joints.count);
    return !(layers & PHY_DRAW_CONTACTS) || gather_bodies(pen, allocator, all);
}

/* Each pair is listed by both its bodies, and drawn from the older one. */
static void draw_contacts(const phyi_pen *pen, phy_body body, const lists *all) {
    const size_t count = phy_body_contacts(pen->world, body, all->contacts.items, all->contacts.capacity);
    for (size_t i = 0; i < count && i < all->contacts.capacity; i++) {
        const phy_contact *contact = &all->contacts.items[i];
        if (body.id < contact->other_body.id) {
            phyi_pen_line(pen, contact->point,
                          phy_vec3_add_scaled(contact->point, contact->normal, pen->def.marker_size),
                          PHY_DRAW_CONTACTS);
        }
    }
}

static void draw(const phyi_pen *pen, const lists *all) {
    for (uint32_t i = 0; i < all->colliders.count; i++) {
        draw_collider(pen, all->colliders.items[i]);
    }
    for (uint32_t i = 0; i < all->joints.count; i++) {
        phyi_pen_joint(pen, all->joints.items[i]);
    }
    for (uint32_t i = 0; i < all->bodies.count; i++) {
        draw_contacts(pen, all->bodies.items[i], all);
    }
}

static bool read_pen(phyi_pen *pen, const phy_debug_draw_def *def) {
    return (pen->world || PHYI_REFUSE("the world is NULL")) &&
           phyi_read_def(&pen->def, sizeof pen->def, def, "phy_debug_draw_def_default") &&
           phyi_check_positive("marker_size", pen->def.marker_size) && phyi_check_box("bounds", pen->def.bounds) &&
           (pen->def.layers <= PHY_DRAW_ALL ||
            PHYI_REFUSE("layers is %#x; it must be made of PHY_DRAW_*", pen->def.layers));
}

phy_status phy_world_debug_draw(const phy_world *world, const phy_debug_draw_def *def) {
    phyi_pen pen = {world, phy_debug_draw_def_default()};
    if (!read_pen(&pen, def)) {
        return phyi_kit_report(world, "debug drawing", NULL);
    }
    const phy_allocator allocator = phy_world_definition(world).allocator;
    lists all = {0};
    phyi_error_callbacks_suspend();
    const bool gathered = gather(&pen, &allocator, &all);
    phyi_error_callbacks_resume();
    if (gathered) {
        draw(&pen, &all);
    }
    phyi_free(&allocator, all.colliders.items);
    phyi_free(&allocator, all.joints.items);
    phyi_free(&allocator, all.bodies.items);
    phyi_free(&allocator, all.contacts.items);
    return gathered ? PHY_OK : phy_report_error(world, PHY_ERROR_OUT_OF_MEMORY, "debug drawing: out of memory");
}
