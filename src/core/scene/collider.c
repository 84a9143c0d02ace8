#include "core/scene/collider.h"

#include "base/check.h"
#include "core/scene/lists.h"
#include "core/scene/mass.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/store/contacts.h"
#include "core/store/error_prefix.h"
#include "core/store/hierarchy.h"
#include "core/store/planar.h"
#include "core/store/validate.h"

/* Two factors of a scale count as equal within this ratio: room for rounding in a hierarchy. */
#define EVEN_TOLERANCE 1e-4f

void phy_collider_def_init(phy_collider_def *def, size_t size, phy_shape shape) {
    const phy_collider_def full = {
        .shape = shape, .pose = phy_pose_identity(), .material = phy_material_default(), .filter = {1, UINT32_MAX}};
    phyi_write_def(def, size, &full, sizeof full);
}

static bool is_even(float a, float b) {
    return fabsf(a - b) <= EVEN_TOLERANCE * a;
}

/* Keeps only the fields that the shape's type uses, so that stray ones are never read. */
static phy_shape scaled_primitive(phy_shape shape, phy_vec3 scale) {
    switch (shape.type) {
    case PHY_SPHERE:
        return phy_shape_sphere(shape.radius * scale.x);
    case PHY_BOX:
        return phy_shape_box(phy_vec3_multiply(shape.half_extents, scale));
    case PHY_CAPSULE:
        return phy_shape_capsule(shape.radius * scale.x, shape.half_height * scale.y);
    case PHY_CYLINDER:
        return phy_shape_cylinder(shape.radius * scale.x, shape.half_height * scale.y);
    case PHY_PLANE:
        return phy_shape_plane();
    case PHY_CIRCLE:
        return phy_shape_circle(shape.radius * scale.x);
    case PHY_RECTANGLE:
        return phy_shape_rectangle((phy_vec2){shape.half_extents.x * scale.x, shape.half_extents.y * scale.y});
    default:
        return phy_shape_mesh(shape.mesh);
    }
}

/* Bakes a body's scale into a shape that has this rotation on the body. The result holds a new reference to
 * its mesh. */
static bool bake_scale(phy_shape given, phy_quat rotation, phy_vec3 body_scale, phy_shape *scaled) {
    const phyi_frame body = {phy_pose_identity(), body_scale, false};
    const phyi_frame frame = phyi_frame_child(&body, (phy_pose){.rotation = rotation}, (phy_vec3){1, 1, 1});
    const phy_vec3 scale = frame.scale;
    const bool round = given.type == PHY_SPHERE || given.type == PHY_CAPSULE;
    if (frame.sheared) {
        return PHYI_REFUSE(
            "the uneven scale (%g, %g, %g) would shear a %s at this rotation; align it with the scale, or use a hull",
            (double)body_scale.x, (double)body_scale.y, (double)body_scale.z, phyi_shape_name(&given));
    }
    if (((round || given.type == PHY_CYLINDER) && !is_even(scale.x, scale.z)) ||
        ((round || given.type == PHY_CIRCLE) && !is_even(scale.x, scale.y))) {
        return PHYI_REFUSE(
            "a %s would not stay round under the uneven scale (%g, %g, %g); scale it evenly, or use a hull",
            phyi_shape_name(&given), (double)scale.x, (double)scale.y, (double)scale.z);
    }
    *scaled = phyi_shape_extrude(scaled_primitive(given, scale));
    if (given.type == PHY_MESH) {
        scaled->mesh = phyi_mesh_scaled(given.mesh, scale);
    }
    return given.type != PHY_MESH || scaled->mesh;
}

/* A copy of a collider's two records. An edit is made on the copy, and stored only if it passes every check. */
typedef struct draft {
    phy_scene_collider collider;
    phyi_collider own;
} draft;

static bool is_allowed(const phy_world *world, const draft *edit) {
    return phyi_collider_check(&edit->collider, &edit->own,
                               world->store.scene_bodies.items[edit->collider.body].type) &&
           phyi_caps_allow_collider(phyi_binding_caps(world->binding), &edit->collider, edit->own.is_trigger);
}

static void release_meshes(const draft *edit) {
    phy_mesh_release(edit->collider.shape.mesh);
    phy_mesh_release(edit->own.given_shape.mesh);
}

/* Sets a draft's shape, scaled for its pose, and checks the draft. On success it holds new references to its meshes. */
static bool shape_draft(const phy_world *world, draft *edit, phy_shape shape) {
    if (!phyi_check_shape(&shape) || !phyi_check_dimension(&world->store, &shape) ||
        !phyi_check_in_plane(&shape, phyi_collider_pose(&world->store, &edit->collider)) ||
        !bake_scale(shape, edit->collider.pose.rotation, edit->own.scale, &edit->collider.shape)) {
        return false;
    }
    edit->own.given_shape = scaled_primitive(shape, (phy_vec3){1, 1, 1});
    phyi_mesh_share(edit->own.given_shape.mesh);
    if (!is_allowed(world, edit)) {
        release_meshes(edit);
        return false;
    }
    return true;
}

static bool pose_draft(draft *edit, phy_pose pose) {
    if (!phyi_check_pose("pose", &pose)) {
        return false;
    }
    edit->collider.pose = (phy_pose){phy_vec3_multiply(pose.position, edit->own.scale), pose.rotation};
    return true;
}

static bool check_one_way(phy_vec3 *direction) {
    return phyi_is_zero(*direction) || phyi_check_direction("one_way", direction);
}

static bool draft_from_def(phy_world *world, uint32_t body, const phy_collider_def *def, draft *made) {
    const phyi_store *store = &world->store;
    const phyi_frame frame = phyi_node_frame(store, store->bodies.items[body].node);
    *made = (draft){{.body = body,
                     .next = PHY_NO_SLOT,
                     .active = store->scene_bodies.items[body].active && !def->is_trigger,
                     .material = def->material,
                     .filter = phy_filter_widen(def->filter, def->wide_filter),
                     .one_way = def->one_way,
                     .group = def->group,
                     .contact_control = def->contact_control},
                    {.is_trigger = def->is_trigger, .scale = frame.scale, .user_data = def->user_data}};
    if (frame.sheared) {
        return PHYI_REFUSE(
            "the body is sheared, being turned at an angle to an uneven scale above it; scale the shape instead");
    }
    return pose_draft(made, def->pose) && check_one_way(&made->collider.one_way) &&
           phyi_world_make_room(world, PHYI_COLLIDER) == PHY_OK && shape_draft(world, made, def->shape);
}

phy_collider phy_collider_create(phy_world *world, phy_body body, const phy_collider_def *def) {
    const uint32_t owner = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (owner == PHY_NO_SLOT) {
        return (phy_collider){0};
    }
    phyi_store *store = &world->store;
    phy_collider_def full = phy_collider_def_default((phy_shape){0});
    draft made;
    if (!phyi_read_def(&full, sizeof full, def, "phy_collider_def_default") ||
        !draft_from_def(world, owner, &full, &made)) {
        phyi_error_prefix_collider_on(store, owner);
        phyi_report(world);
        return (phy_collider){0};
    }
    made.collider.id = phyi_store_issue(store, PHYI_COLLIDER);
    const uint32_t slot = phyi_id_slot(made.collider.id);
    store->scene_colliders.items[slot] = made.collider;
    store->colliders.items[slot] = made.own;
    phyi_collider_append(store, slot);
    world->trigger_count += full.is_trigger;
    if (!full.is_trigger) {
        phyi_body_update_mass(world, owner, slot);
        phyi_world_mark(world, PHYI_COLLIDER, slot, PHYI_REPLACED);
    }
    if (!full.is_trigger && store->nodes.items[store->bodies.items[owner].node].committed) {
        phyi_body_wake(world, owner); /* but a new body that was asked to start asleep stays so */
    }
    phyi_world_mark_moved(world, owner);
    return (phy_collider){made.collider.id};
}

static draft draft_at(const phy_world *world, uint32_t slot) {
    return (draft){world->store.scene_colliders.items[slot], world->store.colliders.items[slot]};
}

/* `previous` is the one before it on its body, or PHY_NO_SLOT. */
static void remove_collider(phy_world *world, uint32_t slot, uint32_t previous) {
    phyi_store *store = &world->store;
    const draft old = draft_at(world, slot);
    const uint32_t body = old.collider.body;
    *(previous == PHY_NO_SLOT ? &store->scene_bodies.items[body].first_collider
                              : &store->scene_colliders.items[previous].next) = old.collider.next;
    if (old.collider.next == PHY_NO_SLOT) {
        store->bodies.items[body].last_collider = previous;
    }
    phyi_collider_trees_remove(world->trees, slot, old.own.is_trigger);
    phyi_world_mark_moved(world, body);
    world->trigger_count -= old.own.is_trigger;
    release_meshes(&old);
    store->scene_colliders.items[slot] = (phy_scene_collider){0};
    store->colliders.items[slot] = (phyi_collider){0};
    phyi_world_mark(world, PHYI_COLLIDER, slot, PHYI_REPLACED);
    phyi_slots_return(&store->slots[PHYI_COLLIDER], slot);
}

void phyi_colliders_remove_all(phy_world *world, uint32_t body) {
    while (world->store.scene_bodies.items[body].first_collider != PHY_NO_SLOT) {
        remove_collider(world, world->store.scene_bodies.items[body].first_collider, PHY_NO_SLOT);
    }
}

/* Wakes a collider's body, and those that touch this collider of it. */
static void wake_touching(phy_world *world, uint32_t slot) {
    const phyi_contact_set *contacts = &world->store.contacts;
    const uint32_t body = world->store.scene_colliders.items[slot].body;
    phyi_body_wake(world, body);
    PHYI_EACH_END (end, &contacts->graph, body) {
        if (phyi_contact_collider(contacts, end) == slot) {
            phyi_body_wake(world, phyi_graph_across(&contacts->graph, end));
        }
    }
}

phy_status phy_collider_destroy(phy_world *world, phy_collider collider) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_COLLIDER, collider.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_store *store = &world->store;
    const draft old = draft_at(world, slot);
    uint32_t previous = PHY_NO_SLOT;
    for (uint32_t at = store->scene_bodies.items[old.collider.body].first_collider; at != slot;
         at = store->scene_colliders.items[at].next) {
        previous = at;
    }
    if (!old.own.is_trigger) {
        wake_touching(world, slot);
        phyi_contacts_remove(store, old.collider.body, slot);
    }
    remove_collider(world, slot, previous);
    if (!old.own.is_trigger) {
        phyi_body_update_mass(world, old.collider.body, PHY_NO_SLOT);
    }
    return PHY_OK;
}

static bool begin_edit(const phy_world *world, phy_collider collider, draft *edit) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_COLLIDER, collider.id);
    if (slot != PHY_NO_SLOT) {
        *edit = draft_at(world, slot);
    }
    return slot != PHY_NO_SLOT;
}

/* Stores an edit that has passed its checks, or else reports the recorded failure. */
static phy_status end_edit(phy_world *world, const draft *edit, bool good, uint32_t what) {
    const uint32_t slot = phyi_id_slot(edit->collider.id), body = edit->collider.body;
    if (!good) {
        return phyi_report_object(world, PHYI_COLLIDER, slot);
    }
    const draft old = draft_at(world, slot);
    world->store.scene_colliders.items[slot] = edit->collider;
    world->store.colliders.items[slot] = edit->own;
    if (what & PHY_CHANGE_SHAPE) {
        release_meshes(&old);
    }
    phyi_world_mark_moved(world, body);
    if (!edit->own.is_trigger) {
        phyi_world_mark(world, PHYI_COLLIDER, slot, what);
        wake_touching(world, slot);
        if ((what & (PHY_CHANGE_SHAPE | PHY_CHANGE_POSE)) ||
            old.collider.material.density != edit->collider.material.density) {
            phyi_body_update_mass(world, body, PHY_NO_SLOT);
        }
    }
    return PHY_OK;
}

phy_status phy_collider_set_shape(phy_world *world, phy_collider collider, phy_shape shape) {
    draft edit;
    return begin_edit(world, collider, &edit)
               ? end_edit(world, &edit, shape_draft(world, &edit, shape), PHY_CHANGE_SHAPE)
               : phyi_last_status();
}

phy_status phy_collider_set_pose(phy_world *world, phy_collider collider, phy_pose pose) {
    draft edit;
    if (!begin_edit(world, collider, &edit)) {
        return phyi_last_status();
    }
    /* Under an uneven scale, a shape that turns is stretched along other axes. */
    const bool reshapes = edit.own.scale.x != edit.own.scale.y || edit.own.scale.y != edit.own.scale.z;
    const bool good = pose_draft(&edit, pose) &&
                      phyi_check_in_plane(&edit.own.given_shape, phyi_collider_pose(&world->store, &edit.collider)) &&
                      (reshapes ? shape_draft(world, &edit, edit.own.given_shape) : is_allowed(world, &edit));
    return end_edit(world, &edit, good, PHY_CHANGE_POSE | (reshapes ? PHY_CHANGE_SHAPE : 0u));
}

phy_status phy_collider_set_material(phy_world *world, phy_collider collider, phy_material material) {
    draft edit;
    if (!begin_edit(world, collider, &edit)) {
        return phyi_last_status();
    }
    edit.collider.material = material;
    return end_edit(world, &edit, is_allowed(world, &edit), PHY_CHANGE_MATERIAL);
}

phy_status phy_collider_set_filter(phy_world *world, phy_collider collider, phy_filter filter) {
    return phy_collider_set_wide_filter(world, collider, phy_filter_widen(filter, (phy_wide_filter){0}));
}

phy_status phy_collider_set_wide_filter(phy_world *world, phy_collider collider, phy_wide_filter filter) {
    draft edit;
    if (!begin_edit(world, collider, &edit)) {
        return phyi_last_status();
    }
    edit.collider.filter = filter;
    return end_edit(world, &edit, true, PHY_CHANGE_FILTER);
}

phy_status phy_collider_set_group(phy_world *world, phy_collider collider, int32_t group) {
    draft edit;
    if (!begin_edit(world, collider, &edit)) {
        return phyi_last_status();
    }
    edit.collider.group = group;
    return end_edit(world, &edit, true, PHY_CHANGE_FILTER);
}

phy_status phy_collider_set_contact_control(phy_world *world, phy_collider collider, uint32_t control) {
    draft edit;
    if (!begin_edit(world, collider, &edit)) {
        return phyi_last_status();
    }
    edit.collider.contact_control = control;
    /* As with a new filter, the backend wakes the sleepers that the collider may have begun to meet. */
    return end_edit(world, &edit, is_allowed(world, &edit), PHY_CHANGE_MATERIAL | PHY_CHANGE_FILTER);
}

phy_status phy_collider_set_one_way(phy_world *world, phy_collider collider, phy_vec3 direction) {
    draft edit;
    if (!begin_edit(world, collider, &edit)) {
        return phyi_last_status();
    }
    edit.collider.one_way = direction;
    return end_edit(world, &edit, check_one_way(&edit.collider.one_way) && is_allowed(world, &edit),
                    PHY_CHANGE_MATERIAL);
}

phy_status phy_collider_set_user_data(phy_world *world, phy_collider collider, uint64_t user_data) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_COLLIDER, collider.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    world->store.colliders.items[slot].user_data = user_data;
    return PHY_OK;
}

bool phy_collider_is_valid(const phy_world *world, phy_collider collider) {
    return world && phyi_store_find(&world->store, PHYI_COLLIDER, collider.id) != PHY_NO_SLOT;
}

/* For a field of a def's wide filter: 0 if the narrow one says it all. */
static uint64_t unless_narrow(uint64_t layers) {
    return layers == phy_layers_widen((uint32_t)layers) ? 0 : layers;
}

void phy_collider_read_definition(const phy_world *world, phy_collider collider, phy_collider_def *def, size_t size) {
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    phy_collider_def full = {.pose = phy_pose_identity()};
    if (record) {
        const phyi_collider *own = &world->store.colliders.items[phyi_id_slot(collider.id)];
        full = (phy_collider_def){
            .shape = phyi_collider_shape(&world->store, phyi_id_slot(collider.id)),
            .pose = record->pose,
            .material = record->material,
            .filter = phyi_filter_narrow(record->filter),
            .is_trigger = own->is_trigger,
            .user_data = own->user_data,
            .one_way = record->one_way,
            .wide_filter = {unless_narrow(record->filter.membership), unless_narrow(record->filter.mask)},
            .group = record->group,
            .contact_control = record->contact_control};
    }
    phyi_write_def(def, size, &full, sizeof full);
}

phy_body phy_collider_body(const phy_world *world, phy_collider collider) {
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    return (phy_body){record ? world->store.scene_bodies.items[record->body].id : 0};
}

uint64_t phy_collider_user_data(const phy_world *world, phy_collider collider) {
    return phyi_collider_of(world, collider) ? world->store.colliders.items[phyi_id_slot(collider.id)].user_data : 0;
}

phy_pose phy_collider_world_pose(const phy_world *world, phy_collider collider) {
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    return record ? phyi_collider_pose(&world->store, record) : phy_pose_identity();
}

phy_aabb phy_collider_bounds(const phy_world *world, phy_collider collider) {
    return phyi_collider_of(world, collider) ? phyi_collider_bounds(&world->store, phyi_id_slot(collider.id))
                                             : (phy_aabb){0};
}

phy_aabb phy_body_bounds(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    if (!record) {
        return (phy_aabb){0};
    }
    phy_aabb all = {record->state.pose.position, record->state.pose.position};
    PHYI_EACH_COLLIDER (collider, &world->store, phyi_id_slot(body.id)) {
        const phy_aabb box = phyi_collider_bounds(&world->store, collider);
        all = collider == record->first_collider ? box : phy_aabb_union(all, box);
    }
    return all;
}

size_t phy_body_colliders(const phy_world *world, phy_body body, phy_collider *out, size_t capacity) {
    if (!phyi_check_world_list(world, out, capacity) || !phyi_body_of(world, body)) {
        return 0;
    }
    size_t count = 0;
    PHYI_EACH_COLLIDER (collider, &world->store, phyi_id_slot(body.id)) {
        if (count < capacity) {
            out[count].id = world->store.scene_colliders.items[collider].id;
        }
        count++;
    }
    return count;
}

size_t phy_world_colliders(const phy_world *world, phy_collider *out, size_t capacity) {
    return phyi_world_list(world, PHYI_COLLIDER, out, capacity);
}
