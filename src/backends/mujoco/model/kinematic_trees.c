/* Chooses the spanning forest by Kruskal's algorithm, taking first the joints that lock the most coordinates. It
 * then adds the links breadth first, turning each joint's free coordinates into slides and a hinge or a ball, and
 * reads qpos from the bodies' poses. */
#include "backends/mujoco/model/kinematic_trees.h"

#include "backends/mujoco/engine/roots.h"
#include "backends/mujoco/model/elimination_order.h"
#include "backends/mujoco/model/loops.h"
#include <physics/backend/coordinates.h>

/* Putting a joint in a tree removes its error at once. One whose error is more than this, in metres or radians, is
 * held by rows instead. */
static const double snap_distance = 0.005, snap_angle = 0.01;

/* The cost of factoring the mass matrix is cubic in a branch's dofs. A longer branch is cut, and continues as a new
 * tree that rows attach. */
static const int max_branch_dofs = 96;

enum {
    TRANSLATIONS = 1 << PHY_DOF_X | 1 << PHY_DOF_Y | 1 << PHY_DOF_Z,
    ROTATIONS = 1 << PHY_DOF_RX | 1 << PHY_DOF_RY | 1 << PHY_DOF_RZ,
    PLANAR_LOCKS = PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY
};

static int count_bits(uint32_t bits) {
    int count = 0;
    for (; bits; bits &= bits - 1) {
        count++;
    }
    return count;
}

static bool has_infinite_inertia(const phy_scene_body *record) {
    return isinf(record->mass.inertia.x) || isinf(record->mass.inertia.y) || isinf(record->mass.inertia.z);
}

/* Axis locks are in world axes, so only a root's own joints can express them. The locks of a 2D world do not count,
 * because keeps_plane admits only joints that move in the plane. */
static bool must_be_root(const pmj_island_context *context, uint32_t body) {
    const phy_scene_body *record = phy_scene_body_at(context->scene, body);
    return (record->locks & ~(context->world->planar ? (uint32_t)PLANAR_LOCKS : 0)) != 0 ||
           has_infinite_inertia(record);
}

static bool is_dynamic(const pmj_island_context *context, uint32_t body) {
    return body != PHY_NO_SLOT && context->world->bodies.items[body].dynamic;
}

/* Frame a or b of a joint in the world, at the start of the step. */
static pmj_frame joint_frame(const pmj_island_context *context, uint32_t slot, int side) {
    const uint32_t body =
        side ? phy_scene_joint_at(context->scene, slot)->body_b : phy_scene_joint_at(context->scene, slot)->body_a;
    const pmj_frame local = context->world->joints.items[slot].frames[side];
    return body == PHY_NO_SLOT ? local : frame_multiply(context->world->bodies.items[body].frame, local);
}

static bool keeps_plane(pmj_quat rotation, uint32_t tree_locks) {
    const double tolerance = 1e-5;
    for (int axis = 0; axis < 3; axis++) {
        const double rise = fabs(quat_rotate(rotation, vec_axis(axis)).z);
        if ((!(tree_locks & 1u << (PHY_DOF_X + axis)) && rise > tolerance) ||
            (!(tree_locks & 1u << (PHY_DOF_RX + axis)) && rise < 1 - tolerance * tolerance)) {
            return false;
        }
    }
    return true;
}

/* The locked coordinates that a tree can hold by leaving out their dofs, as bits of phy_dof; 0 if the joint cannot
 * be in a tree. A single locked rotation is left to a row, since MuJoCo has no joint with two rotations. */
static uint32_t tree_locks_of(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    uint32_t locked = 0;
    for (int dof = PHY_DOF_X; dof <= PHY_DOF_RZ; dof++) {
        locked |= phy_axis_is_locked_at_zero(&joint->axes[dof]) ? 1u << dof : 0;
    }
    locked = count_bits(locked & ROTATIONS) == 1 ? locked & TRANSLATIONS : locked;
    if (locked == 0 || context->world->joints.items[slot].yields) {
        return 0;
    }
    const pmj_frame base = joint_frame(context, slot, 0);
    const pmj_frame error = frame_multiply(frame_inverse(base), joint_frame(context, slot, 1));
    context->world->joints.items[slot].relative = error;
    for (int axis = 0; axis < 3; axis++) {
        if (((locked & 1u << (PHY_DOF_X + axis)) && fabs(vec_dot(error.position, vec_axis(axis))) > snap_distance) ||
            ((locked & 1u << (PHY_DOF_RX + axis)) &&
             2 * fabs(vec_dot(error.rotation.v, vec_axis(axis))) > snap_angle)) {
            return 0;
        }
    }
    return !context->world->planar || keeps_plane(base.rotation, locked) ? locked : 0;
}

/* Union-find with path halving: the body that stands for a body's tree, or PHY_NO_SLOT if that is held in place. */
static uint32_t find_tree(pmj_body *bodies, uint32_t body) {
    while (body != PHY_NO_SLOT && bodies[body].tree_parent != body) {
        const uint32_t next = bodies[body].tree_parent;
        bodies[body].tree_parent = next == PHY_NO_SLOT ? next : bodies[next].tree_parent;
        body = next;
    }
    return body;
}

/* The union step of union-find; returns false if the joint would close a loop. The world, bodies that are not
 * dynamic and bodies that must be roots are all one set, PHY_NO_SLOT. Any other set is represented by its heaviest
 * body, which becomes the root. */
static bool join_trees(const pmj_island_context *context, const phy_scene_joint *joint) {
    pmj_body *bodies = context->world->bodies.items;
    const uint32_t a = is_dynamic(context, joint->body_a) ? find_tree(bodies, joint->body_a) : PHY_NO_SLOT;
    const uint32_t b = is_dynamic(context, joint->body_b) ? find_tree(bodies, joint->body_b) : PHY_NO_SLOT;
    if (a == b) {
        return false;
    }
    const bool a_is_root =
        a == PHY_NO_SLOT || (b != PHY_NO_SLOT && phy_scene_body_at(context->scene, a)->mass.mass >=
                                                     phy_scene_body_at(context->scene, b)->mass.mass);
    bodies[a_is_root ? b : a].tree_parent = a_is_root ? a : b;
    return true;
}

static void take_weld(const pmj_island_context *context, uint32_t slot, uint32_t child) {
    pmj_joint *joint = &context->world->joints.items[slot];
    if (joint->tree_locks == PMJ_WELD_LOCKS && join_trees(context, phy_scene_joint_at(context->scene, slot))) {
        joint->in_tree = true;
        *PMJ_APPEND(context->world->allocator, context->worker->roots) = child;
    }
}

/* Takes welds into trees breadth first from whatever holds them in place. Loads then go to the ground by short paths,
 * which leaves load_sharing.c little to correct. Returns how many it took. */
static uint32_t span_anchored_welds(const pmj_island_context *context) {
    pmj_world *world = context->world;
    phyi_slot_list *queue = &context->worker->roots;
    queue->count = 0;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, context->joints[i]);
        if (!is_dynamic(context, joint->body_a) || !is_dynamic(context, joint->body_b)) {
            take_weld(context, context->joints[i], is_dynamic(context, joint->body_a) ? joint->body_a : joint->body_b);
        }
    }
    for (uint32_t i = 0; i < queue->count; i++) {
        const uint32_t body = queue->items[i];
        PHYI_EACH_JOINT_END (end, &world->joint_graph, body) {
            const phy_scene_joint *joint = phy_scene_joint_at(context->scene, end / PHYI_JOINT_ENDS);
            take_weld(context, end / PHYI_JOINT_ENDS, joint->body_a == body ? joint->body_b : joint->body_a);
        }
    }
    return queue->count;
}

/* The joints that remove the most freedom go into trees first. Returns whether any other is left over. */
static bool span_forest(const pmj_island_context *context) {
    pmj_joint *joints = context->world->joints.items;
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        const uint32_t body = context->bodies[i];
        context->world->bodies.items[body].tree_parent = must_be_root(context, body) ? PHY_NO_SLOT : body;
    }
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        joints[context->joints[i]].in_tree = false;
    }
    uint32_t taken = span_anchored_welds(context);
    for (int locked = 6; locked > 0; locked--) {
        for (uint32_t i = 0; i < context->island->joints.count; i++) {
            pmj_joint *joint = &joints[context->joints[i]];
            if (!joint->in_tree && count_bits(joint->tree_locks) == locked) {
                joint->in_tree = join_trees(context, phy_scene_joint_at(context->scene, context->joints[i]));
                taken += joint->in_tree;
            }
        }
    }
    return taken < context->island->joints.count;
}

static void choose_tree_joints(const pmj_island_context *context) {
    pmj_joint *joints = context->world->joints.items;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        joints[context->joints[i]].tree_locks = tree_locks_of(context, context->joints[i]);
    }
    if (span_forest(context) && pmj_release_large_loops(context)) {
        span_forest(context);
    }
}

static int add_link(const pmj_island_context *context, uint32_t body, int parent, pmj_frame rest) {
    pmj_body *own = &context->world->bodies.items[body];
    const phy_mass_properties *mass = &phy_scene_body_at(context->scene, body)->mass;
    double inertia[3];
    vec_store(inertia, vec_from(mass->inertia));
    for (int axis = 0; axis < 3; axis++) {
        inertia[axis] = isinf(inertia[axis]) ? mass->mass : inertia[axis];
    }
    own->link = pmj_model_add_link(context->model, parent, rest, mass->mass, vec_load(inertia));
    pmj_link *link = &context->model->links.items[own->link];
    link->body = body;
    link->jointed = phyi_has_joints(&context->world->joint_graph, body);
    link->has_infinite_inertia = has_infinite_inertia(phy_scene_body_at(context->scene, body));
    link->velocity = own->velocity;
    link->applied = own->applied;
    link->energy_error = own->energy_error;
    return own->link;
}

static int add_root(const pmj_island_context *context, uint32_t body) {
    const pmj_body *own = &context->world->bodies.items[body];
    const int link = add_link(context, body, 0, own->frame);
    pmj_add_root_joints(context->model, own->frame, phy_scene_body_at(context->scene, body));
    return link;
}

static void add_slides(pmj_model *model, uint32_t tree_locks, pmj_frame frame, vec translation) {
    for (int axis = 0; axis < 3; axis++) {
        if (!(tree_locks & 1u << (PHY_DOF_X + axis))) {
            *pmj_model_add_joint(model, mjJNT_SLIDE, frame.position, quat_rotate(frame.rotation, vec_axis(axis))) =
                vec_dot(translation, vec_axis(axis));
        }
    }
}

static void add_rotations(pmj_model *model, uint32_t tree_locks, pmj_frame frame, pmj_quat rotation) {
    if ((tree_locks & ROTATIONS) == 0) {
        const pmj_quat local = {rotation.w, quat_rotate(frame.rotation, rotation.v)};
        quat_store(pmj_model_add_joint(model, mjJNT_BALL, frame.position, PMJ_ZERO), local);
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!(tree_locks & 1u << (PHY_DOF_RX + axis))) {
            *pmj_model_add_joint(model, mjJNT_HINGE, frame.position, quat_rotate(frame.rotation, vec_axis(axis))) =
                2 * atan2(vec_dot(rotation.v, vec_axis(axis)), rotation.w);
        }
    }
}

/* pmj_armature_rate for a revolute or prismatic joint. */
static double axial_rate(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    const vec point = joint_frame(context, slot, 1).position;
    vec relative = PMJ_ZERO;
    for (int side = joint->body_a == PHY_NO_SLOT; side < 2; side++) {
        const pmj_body *body = &context->world->bodies.items[side ? joint->body_b : joint->body_a];
        const pmj_spatial velocity = spatial_along(body->velocity, body->kick, -1);
        const vec own = joint->type == PHY_REVOLUTE ? velocity.angular
                                                    : velocity_at(velocity, vec_sub(point, body->frame.position));
        relative = vec_along(relative, own, side ? 1 : -1);
    }
    return vec_dot(relative, quat_rotate(joint_frame(context, slot, 0).rotation, vec_axis(0)));
}

double pmj_armature_rate(const pmj_island_context *context, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    if (joint->type == PHY_TENDON) {
        double sum = 0;
        for (uint32_t i = 0; i < joint->term_count; i++) {
            sum += joint->terms[i].coefficient * axial_rate(context, joint->terms[i].joint);
        }
        return sum;
    }
    return axial_rate(context, slot);
}

/* Translation is along frame a's axes, so the slides come before the rotation if body a is the parent, and after it
 * otherwise. */
static int add_child(const pmj_island_context *context, uint32_t slot, bool child_is_b, int parent_link) {
    const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
    const pmj_joint *own = &context->world->joints.items[slot];
    const uint32_t child = child_is_b ? joint->body_b : joint->body_a;
    const pmj_frame relative = own->relative, on_child = own->frames[child_is_b];
    const pmj_frame on_parent = parent_link != 0 ? own->frames[!child_is_b] : joint_frame(context, slot, !child_is_b);
    const int link = add_link(context, child, parent_link, frame_multiply(on_parent, frame_inverse(on_child)));
    const uint32_t tree_locks = own->tree_locks;
    context->model->links.items[link].joint = slot;
    if (child_is_b) {
        add_slides(context->model, tree_locks, on_child, relative.position);
        add_rotations(context->model, tree_locks, on_child, relative.rotation);
    } else {
        add_rotations(context->model, tree_locks, on_child, quat_inverse(relative.rotation));
        add_slides(context->model, tree_locks, on_child, vec_scale(relative.position, -1));
    }
    if (joint->armature > 0 && tree_locks != PMJ_WELD_LOCKS) {
        pmj_model_set_joint_armature(context->model, joint->armature,
                                     (child_is_b ? 1 : -1) * axial_rate(context, slot));
    }
    return link;
}

/* Adds all the descendants of the last link, breadth first. */
static void grow_tree(const pmj_island_context *context, int first_link) {
    pmj_world *world = context->world;
    for (int link = first_link; link < context->model->m.nbody; link++) {
        const uint32_t body = context->model->links.items[link].body;
        PHYI_EACH_JOINT_END (end, &world->joint_graph, body) {
            const uint32_t slot = end / PHYI_JOINT_ENDS;
            const phy_scene_joint *record = phy_scene_joint_at(context->scene, slot);
            if (!world->joints.items[slot].in_tree || slot == context->model->links.items[link].joint) {
                continue;
            }
            if (pmj_branch_depth(context->model, link) < max_branch_dofs) {
                add_child(context, slot, record->body_a == body, link);
            } else {
                world->joints.items[slot].in_tree = false;
                *PMJ_APPEND(world->allocator, context->worker->roots) =
                    record->body_a == body ? record->body_b : record->body_a;
            }
        }
    }
}

/* Adds the trees that are jointed to the world or to a body that is not dynamic. */
static void add_anchored_trees(const pmj_island_context *context, double island_mass) {
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const uint32_t slot = context->joints[i];
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, slot);
        const bool child_is_b = is_dynamic(context, joint->body_b);
        const uint32_t base = child_is_b ? joint->body_a : joint->body_b;
        if (context->world->joints.items[slot].in_tree && !is_dynamic(context, base)) {
            const pmj_body *base_body = base == PHY_NO_SLOT ? NULL : &context->world->bodies.items[base];
            const int parent =
                base_body && base_body->kinematic_moves
                    ? pmj_add_kinematic_base(context->model, base_body->frame, base_body->velocity, island_mass)
                    : 0;
            grow_tree(context, add_child(context, slot, child_is_b, parent));
        }
    }
}

/* The order limits fill-in. MuJoCo factors the Hessian from the last dof to the first, and eliminating a body
 * couples all that it touches. So a body with many more contacts than the others goes first in the model. */
static void list_roots(const pmj_island_context *context) {
    pmj_body *bodies = context->world->bodies.items;
    pmj_worker *worker = context->worker;
    worker->roots.count = 0;
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        const uint32_t body = context->bodies[i];
        bodies[body].tree_parent = find_tree(bodies, body);
        if (bodies[body].tree_parent == body || must_be_root(context, body)) {
            uint32_t *added = PMJ_APPEND(context->world->allocator, worker->roots);
            *added = body;
            if (bodies[body].manifold_count > 2 * bodies[worker->roots.items[0]].manifold_count) {
                *added = worker->roots.items[0];
                worker->roots.items[0] = body;
            }
        }
    }
}

void pmj_build_model(pmj_island_context *context) {
    double island_mass = 0;
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        island_mass += phy_scene_body_at(context->scene, context->bodies[i])->mass.mass;
    }
    choose_tree_joints(context);
    list_roots(context);
    pmj_order_roots(context);
    pmj_model_begin(context->model, context->island->bodies.count + context->island->joints.count);
    add_anchored_trees(context, island_mass);
    for (size_t i = 0; i < context->worker->roots.count; i++) {
        grow_tree(context, add_root(context, context->worker->roots.items[i]));
    }
    pmj_model_finish(context->model);
}
