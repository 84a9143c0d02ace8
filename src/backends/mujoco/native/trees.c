/* The kinematic trees, at the present poses: each hinge and slide has its present coordinate as its `ref`.
 *
 * Kruskal's algorithm takes first the joints that lock the most, whatever the state, so that ids last from step to
 * step. A weld or a plain ball that closes a loop is an equality. Any other such joint carries a piece of its body,
 * with a share of that body's mass, and a weld holds the piece to the rest. So it has coordinates like a joint in a
 * tree. */
#include "backends/mujoco/native/copy.h"

/* The share of a body's mass and inertia that goes to a piece. Less would soften the weld. A piece that is
 * driven needs enough inertia of its own for the drive's gains. */
static const double piece_share = 0.01, driven_piece_share = 0.5;

/* A body may have six degrees of freedom, so some joints need a carrier, which gets this share of their body's mass and
 * inertia. The body moves with it along all its degrees of freedom, so it need only be more than nothing. */
static const double carrier_share = 1e-6;

/* Four hinges make the mass matrix singular, unless one has this share of its body's least moment as armature. */
static const double redundant_armature = 0.01;

/* The compiler needs the two lesser moments to add up to the greatest, even once MJCF has rounded them. */
static const double inertia_margin = 2e-5;

/* A joint that is further out of line than this, in m or rad, gets a note. */
static const double noted_error = 0.005;

enum {
    /* MJCF's parser takes elements nested 500 deep, and the mass matrix costs the cube of a branch's length. A longer
     * branch goes on as a new tree. */
    MAX_DEPTH = 100,
    PLANAR_LOCKS = PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY
};

mjsBody *pmj_copied_body_at(const pmj_copy *copy, uint32_t slot) {
    return slot == PHY_NO_SLOT ? mjs_asBody(mjs_firstElement(copy->spec, mjOBJ_BODY)) : copy->bodies.items[slot].body;
}

const char *pmj_add_site(mjsBody *body, pmj_frame frame, pmj_name name) {
    mjsSite *site = mjs_addSite(body, NULL);
    pmj_set_name(site->element, name);
    vec_store(site->pos, frame.position);
    quat_store(site->quat, frame.rotation);
    return pmj_name_of(site->element);
}

uint32_t pmj_find_set(const pmj_copy *copy, uint32_t body) {
    pmj_copied_body *bodies = copy->bodies.items;
    while (body != PHY_NO_SLOT && bodies[body].set != body) {
        const uint32_t next = bodies[body].set;
        body = bodies[body].set = next == PHY_NO_SLOT ? next : bodies[next].set;
    }
    return body;
}

bool pmj_unite_sets(const pmj_copy *copy, uint32_t a, uint32_t b) {
    const uint32_t first = pmj_find_set(copy, a), second = pmj_find_set(copy, b);
    if (first != second) {
        copy->bodies.items[first < second ? first : second].set = first < second ? second : first;
    }
    return first != second;
}

static vec infinite_axes(const phy_scene_body *record) {
    const phy_vec3 inertia = record->mass.inertia;
    return (vec){isinf(inertia.x) != 0, isinf(inertia.y) != 0, isinf(inertia.z) != 0};
}

/* Only a root's own joints can lock its axes. In a 2D world, joints that keep to the plane do that too. */
static bool can_be_child(const pmj_copy *copy, uint32_t slot) {
    const phy_scene_body *record = phy_scene_body_at(copy->world->scene, slot);
    return record->type == PHY_DYNAMIC && vec_square(infinite_axes(record)) == 0 &&
           record->locks == (copy->world->planar ? (uint32_t)PLANAR_LOCKS : 0);
}

static pmj_attachment attachment_of(const pmj_copy *copy, uint32_t slot, int child) {
    const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, slot);
    return (pmj_attachment){.joint = slot,
                            .bodies = {joint->body_a, joint->body_b},
                            .frames = {frame_from(joint->frame_a), frame_from(joint->frame_b)},
                            .child = child,
                            .freedom = pmj_freedom_of(joint)};
}

static bool has_gains(const phy_scene_joint *joint) {
    bool any = false;
    for (int dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        any = any || joint->axes[dof].driven || phy_spring_is_set(joint->axes[dof].limit_spring);
    }
    return any;
}

/* Twice the number of coordinates that a joint locks, and one more for gains; -1 if it cannot be in a tree. */
static int rank_of(const pmj_copy *copy, uint32_t slot) {
    const double tolerance = 1e-4;
    const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, slot);
    if (!joint->active || !pmj_has_frames(joint)) {
        return -1;
    }
    const pmj_quat base = quat_from(phy_joint_place_stored(copy->world->scene, joint).frame_a.rotation);
    int locked = 0;
    for (int dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        const double rise = fabs(quat_rotate(base, vec_axis((dof - PHY_DOF_X) % 3)).z);
        if (phy_axis_is_locked(&joint->axes[dof])) {
            locked++;
        } else if (copy->world->planar && fabs(rise - (dof >= PHY_DOF_RX)) > tolerance) {
            return -1;
        }
    }
    return 2 * locked + has_gains(joint);
}

static void span_forest(const pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        copy->bodies.items[slot].set = can_be_child(copy, slot) ? slot : PHY_NO_SLOT;
        copy->bodies.items[slot].first_end = PHY_NO_SLOT;
    }
    for (int rank = 13; rank >= 0; rank--) {
        for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
            const phy_scene_joint *joint = phy_scene_joint_at(scene, slot);
            if (rank_of(copy, slot) == rank && pmj_unite_sets(copy, joint->body_a, joint->body_b)) {
                copy->joints.items[slot].in_tree = true;
            }
        }
    }
    for (uint32_t end = 2 * scene->joint_slots; end-- > 0;) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, end / 2);
        const uint32_t body = end % 2 ? joint->body_b : joint->body_a;
        if (copy->joints.items[end / 2].in_tree && body != PHY_NO_SLOT) {
            copy->joints.items[end / 2].next_end[end % 2] = copy->bodies.items[body].first_end;
            copy->bodies.items[body].first_end = end;
        }
    }
}

static void set_inertia(pmj_copy *copy, mjsBody *body, uint32_t slot, double share) {
    const phy_scene_body *record = phy_scene_body_at(copy->world->scene, slot);
    double *moments = body->inertia, least = INFINITY;
    vec_store(moments, vec_from(record->mass.inertia));
    for (int axis = 0; axis < 3; axis++) {
        least = lesser(least, moments[axis]);
    }
    for (int axis = 0; axis < 3; axis++) { /* an infinite one has no joint to turn about */
        moments[axis] = share * (isfinite(moments[axis]) ? moments[axis] : isfinite(least) ? least : record->mass.mass);
    }
    for (int axis = 0; axis < 3; axis++) {
        double *next = &moments[(axis + 1) % 3], *last = &moments[(axis + 2) % 3];
        const double shortfall = moments[axis] * (1 + inertia_margin) / (*next + *last);
        if (shortfall > 1.001 && share == 1) {
            pmj_add_note(copy, PMJ_NOTE_INERTIA, slot);
        }
        *next *= greater(shortfall, 1);
        *last *= greater(shortfall, 1);
    }
    body->explicitinertial = 1;
    body->mass = share * record->mass.mass;
    body->gravcomp = 1 - (double)record->gravity_scale;
    vec_store(body->ipos, vec_from(record->mass.center));
    quat_store(body->iquat, quat_from(record->mass.inertia_rotation));
}

static mjsBody *add_body(mjsBody *parent, pmj_frame local, pmj_name name) {
    mjsBody *body = mjs_addBody(parent, NULL);
    pmj_set_name(body->element, name);
    vec_store(body->pos, local.position);
    quat_store(body->quat, local.rotation);
    return body;
}

static int count_free(const pmj_chain *chain, int first, int end) {
    int count = 0;
    for (int i = first; i < end; i++) {
        count += chain->motions[i].free;
    }
    return count;
}

/* `local` is the frame that the motion leads to, in that of the body. */
static void add_joint(pmj_attachment *attachment, const pmj_chain *chain, int index, mjsBody *body, pmj_frame local,
                      pmj_name name) {
    const pmj_motion *motion = &chain->motions[index];
    mjsJoint *joint = attachment->joints[index] = mjs_addJoint(body, NULL);
    const bool is_second_y = motion->dof == PHY_DOF_RY && index > PMJ_SLIDES;
    pmj_set_name(joint->element, count_free(chain, 0, chain->count) == 1
                                     ? name
                                     : pmj_part_name(name, is_second_y ? "ry2" : pmj_dof_name(motion->dof)));
    joint->type = motion->type;
    vec_store(joint->pos, local.position);
    if (motion->type == mjJNT_BALL) {
        attachment->ball_rest = attachment->child ? motion->turn : quat_inverse(motion->turn);
        attachment->ball_frame = quat_inverse(local.rotation);
    } else {
        vec_store(joint->axis, quat_rotate(local.rotation, vec_scale(motion->axis, attachment->child ? 1 : -1)));
        joint->ref = motion->value;
    }
}

/* Adds a body at the far end of an attachment, and stores its pose. Where body b is the parent, the chain runs backward
 * on reversed axes, so that its coordinates keep their signs. */
static mjsBody *attach(pmj_copy *copy, pmj_attachment *attachment, pmj_name name, double share, pmj_frame *pose) {
    const phy_scene *scene = copy->world->scene;
    const int child = attachment->child;
    const uint32_t slot = attachment->bodies[child], parent_slot = attachment->bodies[!child];
    const pmj_chain chain = pmj_present_chain(copy, attachment);
    const bool is_root = attachment->joint == PHY_NO_SLOT;
    const pmj_name joint_name = is_root ? name : pmj_joint_name(copy, attachment->joint);
    if (pmj_chain_error(&chain, pmj_relative_frame(copy, attachment, 0)) > noted_error) {
        pmj_add_note(copy, PMJ_NOTE_OUT_OF_LINE, slot);
    }

    pmj_frame stations[PMJ_MAX_MOTIONS + 1] = {attachment->frames[!child]}; /* in the parent's frame */
    for (int step = 0; step < chain.count; step++) {
        const pmj_frame motion = pmj_motion_frame(&chain.motions[child ? step : chain.count - 1 - step]);
        stations[step + 1] = frame_multiply(stations[step], child ? motion : frame_inverse(motion));
    }
    const pmj_frame local = frame_multiply(stations[chain.count], frame_inverse(attachment->frames[child]));
    *pose = parent_slot == PHY_NO_SLOT ? local : frame_multiply(copy->bodies.items[parent_slot].pose, local);

    const bool has_cone = !is_root && phy_scene_joint_at(scene, attachment->joint)->swing_limit < PHY_PI;
    const bool has_carrier =
        count_free(&chain, 0, chain.count) > 6 || (has_cone && count_free(&chain, 0, PMJ_SLIDES) > 0);
    const int carried = !has_carrier ? 0 : child ? PMJ_SLIDES : chain.count - PMJ_SLIDES;
    const pmj_frame base = has_carrier ? stations[carried] : PMJ_IDENTITY;
    mjsBody *parent = pmj_copied_body_at(copy, parent_slot);
    if (has_carrier) {
        parent = attachment->carrier = add_body(parent, base, pmj_part_name(joint_name, "carrier"));
        set_inertia(copy, parent, slot, carrier_share);
    }
    mjsBody *body = add_body(parent, frame_multiply(frame_inverse(base), local), name);
    set_inertia(copy, body, slot, share);
    for (int step = 0; step < chain.count; step++) {
        const int index = child ? step : chain.count - 1 - step;
        if (chain.motions[index].free) {
            add_joint(attachment, &chain, index, step < carried ? parent : body,
                      frame_multiply(frame_inverse(step < carried ? base : local), stations[step + 1]), joint_name);
        }
    }
    if (attachment->freedom.form == PMJ_CONSTANT_VELOCITY && attachment->joints[PMJ_SLIDES]) {
        const double least = lesser(body->inertia[0], lesser(body->inertia[1], body->inertia[2]));
        attachment->joints[PMJ_SLIDES]->armature = redundant_armature * least / share;
    }
    return body;
}

/* The axes of a body's locks are the world's. Those of its infinite moments are its own, and with locks as well, they
 * stop it turning about any world axis that they lean along. */
static pmj_attachment root_attachment(pmj_copy *copy, uint32_t slot) {
    const phy_scene_body *record = phy_scene_body_at(copy->world->scene, slot);
    const pmj_frame pose = frame_from(record->state.pose);
    const pmj_frame principal =
        frame_multiply(pose, frame_from((phy_pose){record->mass.center, record->mass.inertia_rotation}));
    const pmj_frame base = {principal.position, record->locks ? PMJ_NO_ROTATION : principal.rotation};
    pmj_attachment root = {.joint = PHY_NO_SLOT,
                           .bodies = {PHY_NO_SLOT, slot},
                           .frames = {base, frame_multiply(frame_inverse(pose), base)},
                           .child = 1};
    int rotation_locks = 0;
    for (int axis = 0; axis < 3; axis++) {
        const vec own = quat_unrotate(principal.rotation, quat_rotate(base.rotation, vec_axis(axis)));
        root.freedom.locked[PHY_DOF_X + axis] = (record->locks & (uint32_t)PHY_LOCK_X << axis) != 0;
        root.freedom.locked[PHY_DOF_RX + axis] = (record->locks & (uint32_t)PHY_LOCK_RX << axis) != 0 ||
                                                 vec_length(vec_multiply(own, infinite_axes(record))) > noted_error;
        rotation_locks += root.freedom.locked[PHY_DOF_RX + axis];
    }
    pmj_choose_form(&root.freedom, rotation_locks > 0);
    if (rotation_locks == 1) {
        pmj_add_note(copy, PMJ_NOTE_ONE_ROTATION_LOCK, slot);
    }
    return root;
}

static pmj_attachment *keep(pmj_copy *copy, pmj_attachment attachment) {
    if (attachment.joint != PHY_NO_SLOT) {
        copy->joints.items[attachment.joint].attachment = copy->attachments.count;
    }
    pmj_attachment *kept = PMJ_APPEND(copy->world->allocator, copy->attachments);
    *kept = attachment;
    return kept;
}

static void add_root(pmj_copy *copy, uint32_t slot) {
    const phy_scene_body *record = phy_scene_body_at(copy->world->scene, slot);
    pmj_copied_body *own = &copy->bodies.items[slot];
    pmj_attachment *root = record->type == PHY_DYNAMIC ? keep(copy, root_attachment(copy, slot)) : NULL;
    if (root && (record->locks || vec_square(infinite_axes(record)) > 0)) {
        own->body = attach(copy, root, own->name, 1, &own->pose);
        return;
    }
    own->pose = frame_from(record->state.pose);
    own->body = add_body(pmj_copied_body_at(copy, PHY_NO_SLOT), own->pose, own->name);
    own->body->mocap = record->type == PHY_KINEMATIC;
    if (root) {
        set_inertia(copy, own->body, slot, 1);
        root->free_joint = mjs_addFreeJoint(own->body);
        pmj_set_name(root->free_joint->element, own->name);
    }
}

static void add_child(pmj_copy *copy, uint32_t joint, int child, uint32_t depth) {
    pmj_attachment *attachment = keep(copy, attachment_of(copy, joint, child));
    pmj_copied_body *own = &copy->bodies.items[attachment->bodies[child]];
    own->body = attach(copy, attachment, own->name, 1, &own->pose);
    own->depth = depth;
}

/* Adds all that hangs from a body, breadth first. */
static void add_descendants(pmj_copy *copy, uint32_t root) {
    copy->slots.count = 0;
    *PMJ_APPEND(copy->world->allocator, copy->slots) = root;
    for (uint32_t i = 0; i < copy->slots.count; i++) {
        const pmj_copied_body *parent = &copy->bodies.items[copy->slots.items[i]];
        for (uint32_t end = parent->first_end; end != PHY_NO_SLOT;
             end = copy->joints.items[end / 2].next_end[end % 2]) {
            const phy_scene_joint *record = phy_scene_joint_at(copy->world->scene, end / 2);
            pmj_copied_joint *joint = &copy->joints.items[end / 2];
            if (joint->attachment != PHY_NO_SLOT || !joint->in_tree) {
                continue;
            }
            joint->in_tree = parent->depth < MAX_DEPTH;
            if (joint->in_tree) {
                add_child(copy, end / 2, end % 2 == 0, parent->depth + 1);
                *PMJ_APPEND(copy->world->allocator, copy->slots) = end % 2 ? record->body_a : record->body_b;
            }
        }
    }
}

/* Whether a body is body b of a joint in its tree. One that is not makes the root that the scene's author had in mind,
 * and every tree has one. */
static bool hangs_from_another(const pmj_copy *copy, uint32_t slot) {
    for (uint32_t end = copy->bodies.items[slot].first_end; end != PHY_NO_SLOT;
         end = copy->joints.items[end / 2].next_end[end % 2]) {
        if (end % 2 && copy->joints.items[end / 2].in_tree) {
            return true;
        }
    }
    return false;
}

static void add_equality(const pmj_copy *copy, mjtEq type, pmj_name name, mjsBody *const bodies[2],
                         const pmj_frame frames[2]) {
    mjsEquality *equality = mjs_addEquality(copy->spec, NULL);
    pmj_set_name(equality->element, name);
    equality->type = type;
    equality->objtype = mjOBJ_SITE;
    mjs_setString(equality->name1, pmj_add_site(bodies[0], frames[0], pmj_part_name(name, "a")));
    mjs_setString(equality->name2, pmj_add_site(bodies[1], frames[1], pmj_part_name(name, "b")));
}

static void close_loop(pmj_copy *copy, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, slot);
    const pmj_attachment loop = attachment_of(copy, slot, pmj_slot_is_dynamic(copy->world->scene, joint->body_b));
    const pmj_name name = pmj_joint_name(copy, slot);
    const pmj_chain chain = pmj_present_chain(copy, &loop);
    mjsBody *const bodies[2] = {pmj_copied_body_at(copy, joint->body_a), pmj_copied_body_at(copy, joint->body_b)};
    const bool is_ball = loop.freedom.form == PMJ_BALL;
    if (count_free(&chain, 0, chain.count) == (int)is_ball) {
        pmj_frame frames[2] = {loop.frames[0], loop.frames[1]};
        for (int i = 0; i < chain.count - (int)is_ball; i++) {
            frames[0] = frame_multiply(frames[0], pmj_motion_frame(&chain.motions[i]));
        }
        add_equality(copy, is_ball ? mjEQ_CONNECT : mjEQ_WELD, name, bodies, frames);
        return;
    }
    mjsBody *rest = bodies[loop.child];
    const double share = (has_gains(joint) ? driven_piece_share : piece_share) * rest->mass /
                         phy_scene_body_at(copy->world->scene, loop.bodies[loop.child])->mass.mass;
    pmj_frame pose;
    mjsBody *piece = attach(copy, keep(copy, loop), pmj_part_name(name, "piece"), share, &pose);
    rest->mass -= piece->mass;
    mju_subFrom3(rest->inertia, piece->inertia);
    const pmj_frame center = {vec_load(rest->ipos), PMJ_NO_ROTATION};
    add_equality(copy, mjEQ_WELD, name, (mjsBody *const[]){piece, rest}, (pmj_frame[]){center, center});
}

void pmj_add_trees(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    span_forest(copy);
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, slot);
        if (copy->joints.items[slot].in_tree && joint->body_a == PHY_NO_SLOT) {
            add_child(copy, slot, 1, 1);
            add_descendants(copy, joint->body_b);
        }
    }
    /* The bodies that must be roots; then those that suit; then any below a cut in a long branch. */
    for (int pass = 0; pass < 3; pass++) {
        for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
            if (phy_scene_body_at(scene, slot)->active && !copy->bodies.items[slot].body &&
                (pass == 0 ? !can_be_child(copy, slot) : pass == 2 || !hangs_from_another(copy, slot))) {
                add_root(copy, slot);
                add_descendants(copy, slot);
            }
        }
    }
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, slot);
        if (joint->active && pmj_has_frames(joint) && !copy->joints.items[slot].in_tree &&
            (pmj_slot_is_dynamic(scene, joint->body_a) || pmj_slot_is_dynamic(scene, joint->body_b))) {
            close_loop(copy, slot);
        }
    }
}
