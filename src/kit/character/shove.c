/* The character is one particle, with a few frictionless contacts and the friction of its feet. They are solved by
 * projected Gauss-Seidel, with accumulated impulses. */
#include "kit/character/shove.h"

#include "base/fail.h"
#include "base/values.h"
#include "kit/character/assembly.h"
#include "kit/character/push.h"

enum {
    MAX_BODIES = 6,
    MAX_ITERATIONS = 256 /* it converges by the ratio of the masses in each, where the character is pinned */
};

/* m/s: an iteration that changes its velocity by less is the last. */
static const float CONVERGED = 1e-5f;

/* A normal within 45 degrees of level is on its side. */
static const float SIDE = 0.71f;

/* A face whose lean has a smaller sine meets the capsule along a line, and not at the one point that a cast gives. */
static const float UPRIGHT = 0.05f;

/* m/s^2: of a body that pushes it steadily. */
static const float MOST_ACCELERATION = 50;

/* A body that passed on this share of the character's impulse to something else was jammed between the two. */
static const float JAMMED = 0.1f;

typedef struct contact {
    phy_vec3 normal;     /* to the character */
    phy_vec3 direction;  /* in which that moves it: on the ground, the normal's level part */
    float speed;         /* that the character's free velocity must have along the normal */
    float inverse_mass;  /* of the other side */
    float impulse, most; /* N s */
} contact;

typedef struct problem {
    contact contacts[MAX_BODIES + PHY_MAX_CHARACTER_HITS]; /* the bodies' come first */
    phyi_assembly others[MAX_BODIES];
    uint32_t count;
    phy_vec3 base; /* the velocity that its free velocity is measured from */
    float braking; /* m/s: the most that its feet take from that */
} problem;

static contact contact_with(const phyi_mover *mover, const problem *all, phy_vec3 normal, float speed) {
    return (contact){.normal = normal,
                     .direction = phyi_mover_is_grounded(mover) ? phyi_mover_horizontal(mover, normal) : normal,
                     .speed = speed - phy_vec3_dot(all->base, normal),
                     .most = INFINITY};
}

/* On the ground, only what meets it from the side can move it. */
static bool can_shove(const phyi_mover *mover, phy_vec3 normal) {
    return !phyi_mover_is_grounded(mover) || fabsf(phyi_mover_height(mover, normal)) < SIDE;
}

/* The walls of its last move bear what presses it against them. */
static void add_walls(const phyi_mover *mover, const phyi_character_record *record, problem *all) {
    for (uint32_t i = 0; i < record->hit_count; i++) {
        const phyi_character_contact *wall = &record->hits[i];
        if (phy_body_is_valid(mover->world, wall->body) && phy_body_type_of(mover->world, wall->body) != PHY_DYNAMIC &&
            !phyi_character_is_movable(mover->world, wall->body) && can_shove(mover, wall->normal)) {
            const float speed = phy_vec3_dot(phy_body_velocity_at(mover->world, wall->body, wall->point), wall->normal);
            contact *added = &all->contacts[all->count++];
            *added = contact_with(mover, all, wall->normal, speed);
            added->speed = fminf(added->speed, phy_vec3_dot(mover->velocity, wall->normal)); /* it gives nothing */
        }
    }
}

static void solve(phyi_mover *mover, problem *all, uint32_t body_count) {
    const float inverse_mass = 1 / mover->settings.mass;
    phy_vec3 velocity = mover->velocity, braked = phy_vec3_zero();
    float change = INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATIONS && change > CONVERGED; iteration++) {
        change = 0;
        for (uint32_t i = 0; i < all->count; i++) {
            contact *at = &all->contacts[i];
            const float approach = at->speed - at->impulse * at->inverse_mass - phy_vec3_dot(velocity, at->normal);
            const float response = at->inverse_mass + inverse_mass * phy_vec3_dot(at->normal, at->direction);
            const float impulse = fminf(fmaxf(at->impulse + approach / response, 0), at->most);
            velocity = phy_vec3_add_scaled(velocity, at->direction, (impulse - at->impulse) * inverse_mass);
            change = fmaxf(change, fabsf(impulse - at->impulse) * inverse_mass);
            at->impulse = impulse;
        }
        const phy_vec3 unbraked = phy_vec3_add(velocity, braked);
        const float speed = phy_vec3_length(unbraked);
        braked = speed > all->braking ? phy_vec3_scale(unbraked, all->braking / speed) : unbraked;
        velocity = phy_vec3_sub(unbraked, braked);
    }
    mover->velocity = velocity;
    for (uint32_t i = 0; i < body_count; i++) {
        mover->shove_speed += all->contacts[i].impulse * inverse_mass;
    }
    /* A graze does not turn a launch into a skid. */
    const phy_vec3 drift = mover->settings.gravity_scale > 0 ? phyi_mover_horizontal(mover, velocity) : velocity;
    mover->skidding = !phyi_is_zero(drift) && (mover->skidding || phyi_mover_is_grounded(mover) ||
                                               2 * mover->shove_speed > phy_vec3_length(drift));
}

/* m/s^2: the friction of its ground, and its own push while it walks against the skid or flies. */
static float braking_of(const phyi_mover *mover, const phyi_character_record *record, phy_vec3 walk, bool shoved) {
    const phy_world *world = mover->world;
    const float push = mover->settings.push_force / mover->settings.mass;
    if (!phyi_mover_is_grounded(mover)) {
        return mover->settings.gravity_scale == 0 && (shoved || mover->skidding) ? push : 0;
    }
    const phy_material ground = phyi_mover_ground_material(mover);
    const phy_material own = phy_collider_is_valid(world, record->capsule)
                                 ? phy_collider_definition(world, record->capsule).material
                                 : phy_material_default();
    const float weight = fabsf(phyi_mover_height(mover, phy_world_gravity(world))) * mover->settings.gravity_scale;
    return phy_pair_friction(&own, &ground) * weight + (phy_vec3_dot(walk, mover->velocity) < 0 ? push : 0);
}

void phyi_mover_settle_contacts(phyi_mover *mover, phy_world *world, const phyi_character_record *record,
                                phy_vec3 walk) {
    /* Until its body has arrived, the contacts are those that an earlier move has had. */
    const bool arrived =
        phy_vec3_distance(phy_body_pose(world, mover->body).position, record->position) <= mover->skin / 16;
    phy_contact touches[4 * MAX_BODIES];
    const size_t capacity = sizeof touches / sizeof *touches;
    const size_t count = arrived ? phy_body_contacts(world, mover->body, touches, capacity) : 0;
    if (count == 0 && phyi_is_zero(mover->velocity)) {
        return;
    }
    problem all = {.base = record->ground_velocity};
    float given[MAX_BODIES];
    for (size_t i = 0; i < count && i < capacity && all.count < MAX_BODIES; i++) {
        const phy_contact *touch = &touches[i];
        const phy_vec3 normal = phy_vec3_negate(touch->normal);
        if (!(touch->impulse > 0) || touch->other_body.id == mover->ground.body.id ||
            !phy_body_is_valid(world, touch->other_body) || phy_body_type_of(world, touch->other_body) != PHY_DYNAMIC ||
            !phy_body_is_awake(world, touch->other_body) || !can_shove(mover, normal)) {
            continue;
        }
        const phyi_assembly other = phyi_assembly_at(world, touch->other_body, touch->point, normal);
        contact added = contact_with(mover, &all, normal, other.backing_speed);
        /* Stopping a body, with a full bounce and a step's acceleration, takes no more. The rest only squeezed it. */
        given[all.count] =
            fminf(touch->impulse, (2 * record->fastest_approach + MOST_ACCELERATION * mover->dt) / other.inverse_mass);
        if (other.anchored || other.backed || other.reaction > JAMMED * touch->impulse) {
            added.most = touch->impulse;
        } else { /* the relative speed that the solver left, bounce and all, is to be reached again */
            const float moved =
                phy_vec3_dot(phy_vec3_sub(phy_body_linear_velocity(world, mover->body), all.base), normal);
            added.speed = fminf(phy_vec3_dot(mover->velocity, normal), moved) + given[all.count] * other.inverse_mass;
            added.inverse_mass = other.inverse_mass;
        }
        all.others[all.count] = other;
        all.contacts[all.count++] = added;
    }
    const uint32_t body_count = all.count;
    all.braking = braking_of(mover, record, walk, body_count > 0) * mover->dt;
    if (body_count > 0) {
        add_walls(mover, record, &all);
    }
    solve(mover, &all, body_count);
    for (uint32_t i = 0; i < body_count && !phyi_is_zero(mover->velocity); i++) {
        if (all.contacts[i].inverse_mass > 0) {
            phyi_assembly_push(world, &all.others[i], given[i] - all.contacts[i].impulse);
        }
    }
}

/* Another character, as a point mass that moves with its ground and its free velocity. */
static bool load_character(phy_world *world, phy_body body, phyi_character *character) {
    phyi_error_callbacks_suspend();
    const bool loaded = phyi_character_is_movable(world, body) &&
                        phyi_character_open_to_edit(world, (phy_character){body.id}, character) == PHY_OK;
    phyi_error_callbacks_resume();
    phy_clear_error();
    return loaded;
}

static void shove_character(phy_world *world, phyi_character *character, phy_vec3 impulse) {
    phyi_character_record *record = &character->record;
    const phyi_mover other = phyi_mover_start(world, character, 0);
    const phy_vec3 change = phy_vec3_scale(
        phyi_mover_is_grounded(&other) ? phyi_mover_horizontal(&other, impulse) : impulse, 1 / record->settings.mass);
    record->free_velocity = phy_vec3_add(record->free_velocity, change);
    record->flags |= PHYI_CHARACTER_SKIDDING;
    if (phyi_character_record_is_valid(record)) {
        phyi_character_store(world, character);
    }
}

/* Whether it touches a neighbor or meets it in this step. The hit's distance is the gap that its walk leaves. */
static bool meets(const phyi_mover *mover, const phyi_neighbor *neighbor, phy_vec3 velocity, phy_vec3 walk,
                  phy_hit *hit) {
    if (neighbor->nearest.distance <= mover->skin) {
        *hit = neighbor->nearest;
        return true;
    }
    phyi_mover timed = *mover;
    timed.span = mover->dt;
    const phy_vec3 relative = phy_vec3_sub(phy_vec3_add(velocity, walk), neighbor->velocity);
    if (!phyi_mover_cast_at(&timed, neighbor, phy_vec3_scale(phy_vec3_add(velocity, walk), mover->dt), hit)) {
        return false;
    }
    hit->distance =
        (fminf(phy_vec3_dot(walk, hit->normal), 0) - hit->distance * phy_vec3_dot(relative, hit->normal)) * mover->dt;
    return true;
}

/* Whether a neighbor is a heavier body, or a character in the way of a skid, that it is about to press on. */
static bool find_blow(const phyi_mover *mover, phy_world *world, const problem *all, const phyi_neighbor *neighbor,
                      phy_vec3 walk, phyi_assembly *other, float *gap) {
    const phy_body body = neighbor->nearest.body;
    bool is_new = body.id != mover->ground.body.id;
    for (uint32_t i = 0; i < all->count; i++) {
        is_new = is_new && !phyi_assembly_has(&all->others[i], body);
    }
    const bool dynamic = phy_body_type_of(world, body) == PHY_DYNAMIC;
    phyi_character character;
    phy_hit hit;
    if (!is_new || !(dynamic || (mover->skidding && load_character(world, body, &character))) ||
        !meets(mover, neighbor, phy_vec3_add(all->base, mover->velocity), walk, &hit) ||
        phyi_mover_can_stand(mover, hit.normal) || !can_shove(mover, hit.normal) ||
        phyi_mover_is_let_through(mover, &hit, hit.distance)) {
        return false;
    }
    *gap = hit.distance;
    if (!dynamic) {
        const phy_vec3 velocity = phy_vec3_add(character.record.ground_velocity, character.record.free_velocity);
        *other = (phyi_assembly){.bodies = {body},
                                 .normal = hit.normal,
                                 .inverse_mass = 1 / character.record.settings.mass,
                                 .speed = phy_vec3_dot(velocity, hit.normal)};
        return true;
    }
    const bool is_upright = fabsf(phyi_mover_height(mover, hit.normal)) < UPRIGHT;
    *other = phyi_assembly_at(world, body, is_upright ? phyi_mover_push_point(mover, &hit) : hit.point, hit.normal);
    return !other->backed && other->inverse_mass * mover->settings.mass < 1;
}

phy_vec3 phyi_mover_foresee_blows(phyi_mover *mover, phy_world *world, const phyi_character_record *record,
                                  phy_vec3 walk, const phyi_neighbors *neighbors) {
    if (neighbors->count == 0) {
        return phy_vec3_zero();
    }
    /* On the ground, the blow is left with the speed that crosses the collider's inset in two steps. The solver then
     * sees a gentle contact, and the game gets its events. */
    const float inset = phyi_mover_is_grounded(mover) ? PHYI_COLLIDER_INSET / 2 * mover->settings.radius : 0;
    walk = mover->settings.gravity_scale > 0 ? phyi_mover_horizontal(mover, walk) : walk;
    problem all = {.base = record->ground_velocity};
    float gaps[MAX_BODIES];
    for (uint32_t i = 0; i < neighbors->count && all.count < MAX_BODIES; i++) {
        phyi_assembly *other = &all.others[all.count];
        if (find_blow(mover, world, &all, &neighbors->items[i], walk, other, &gaps[all.count])) {
            const float escape =
                fmaxf(phy_vec3_dot(walk, other->normal), 0) + (other->count > 0 ? inset / mover->dt : 0);
            contact added = contact_with(mover, &all, other->normal, other->speed - escape);
            added.inverse_mass = other->inverse_mass;
            all.contacts[all.count++] = added;
        }
    }
    const uint32_t body_count = all.count;
    if (body_count == 0) {
        return phy_vec3_zero();
    }
    add_walls(mover, record, &all);
    const phy_vec3 before = mover->velocity;
    solve(mover, &all, body_count);

    phy_vec3 delay = phy_vec3_zero();
    for (uint32_t i = body_count; i-- > 0;) { /* the nearest sets the delay */
        const contact *at = &all.contacts[i];
        phyi_character character;
        if (at->impulse > 0 && all.others[i].count > 0) {
            phyi_assembly_push(world, &all.others[i], -at->impulse);
            const float gained = fmaxf(phy_vec3_dot(phy_vec3_sub(mover->velocity, before), at->normal), 0) * mover->dt;
            delay = phy_vec3_scale(at->direction, -fminf(fmaxf(gaps[i] - inset, 0), gained));
        } else if (at->impulse > 0 && load_character(world, all.others[i].bodies[0], &character)) {
            shove_character(world, &character, phy_vec3_scale(at->normal, -at->impulse));
        }
    }
    return delay;
}
