// One island's step. It is cut into as many substeps as its motion and its loads need, and again at each impact.
#include "backends/bullet/world.hpp"

namespace phy_bullet {
namespace {

// An island's substeps, and its impacts, times its bodies, contacts and joints stay under these.
constexpr size_t substep_budget = 4000, impact_budget = 1500, dead_impact_budget = 8, dead_solve_budget = 64;
constexpr size_t most_impacts = 64;
constexpr size_t touching_joint_cost = 3; // among contacts, joints are solved many times over
constexpr size_t settled_share = 10;      // an island has settled when at most one pair in this many moves

constexpr float jointed_rate = 120; // 1/s: the least for an island with joints, or a small one that slides
constexpr float rate_per_layer = 4.5f, most_stack_rate = 240;
constexpr float most_turn = 0.25f;        // rad in a substep, of a body's outline
constexpr float most_tumble = 0.08f;      // the root of the angle by which the gyroscopic term turns it in one
constexpr float most_fall = 0.05f;        // from rest in a substep, as a share of a touching body's inner radius
constexpr float most_early_bounce = 0.2f; // how far from a surface, as the same share
constexpr float rate_kept = 0.75f;        // of a joint's need, from step to step
constexpr int most_repeats = 2;           // of one substep
constexpr size_t impact_passes = 16;      // before one substep, or as many as there are impacts left
constexpr float brief = 1.0f / 80;        // of a step: a shorter substep tells too little of the forces
constexpr float dead_impact_speed = 1;    // m/s: a slower one that does not bounce needs no solve of its own
constexpr float instant = 1.0f / 4000;    // of a step: what arrives within this has arrived

// Whatever its motion asks for. Without contacts they are cheap.
float most_substeps_of(const Island &island) {
    return island.contacts.empty() ? 48 : 24;
}

// The angular acceleration of a free body, from Euler's equations.
float tumbling_of(const Body &body) {
    const btVector3 spin = body.getAngularVelocity() * body.getWorldTransform().getBasis();
    return (spin.cross(body.getLocalInertia() * spin) * body.getInvInertiaDiagLocal() * body.getAngularFactor())
        .length();
}

void bring_to(Body &body, float time) {
    if (body.is_moving) {
        body.setWorldTransform(advanced(body.start, body.getLinearVelocity(), body.getAngularVelocity(), time));
    }
}

// The slowest approach that is an impact. Under a load, gravity can close a contact from any direction.
float impact_speed(const phy_scene &scene, const btPersistentManifold &manifold, const Contact::Point &point,
                   float dt) {
    const btVector3 &gravity = btRigidBody::upcast(manifold.getBody0())->getGravity();
    const float pull =
        to_bullet(point.force).isZero() ? gravity.dot(manifold.getContactPoint(0).m_normalWorldOnB) : gravity.length();
    return is_bouncy(manifold) ? phy_bounce_speed(scene.min_bounce_speed, pull, dt) : dead_impact_speed;
}

// When a point will touch, if within h. `acceleration` is the most with which it may close.
float arrival_of(const Contact::Point &point, float acceleration, float h) {
    const float speed = point.closing_speed, gap = std::max(point.distance, 0.0f);
    return speed > 0 ? std::min(h, 2 * gap / (speed + std::sqrt(speed * speed + 4 * acceleration * gap))) : h;
}

bool slides(const btPersistentManifold *manifold) {
    const btManifoldPoint &point = manifold->getContactPoint(0);
    const btRigidBody &a = *btRigidBody::upcast(manifold->getBody0()), &b = *btRigidBody::upcast(manifold->getBody1());
    const btVector3 slip = a.getVelocityInLocalPoint(point.m_positionWorldOnA - a.getCenterOfMassPosition()) -
                           b.getVelocityInLocalPoint(point.m_positionWorldOnB - b.getCenterOfMassPosition());
    return slip.cross(point.m_normalWorldOnB).length() > PHY_SLEEP_SPEED;
}

// The substeps a second that an island takes whatever they cost. A sweep carries a load through about one layer, so a
// deep stack needs them in proportion to its height.
float least_rate_of(const Island &island) {
    if (!island.joints.empty() ||
        (island.contacts.size() < dead_impact_budget &&
         std::any_of(island.manifolds.data(), island.manifolds.data() + island.contacts.size(), slides))) {
        return jointed_rate;
    }
    if (!island.is_settled || island.bodies.size() < 2) {
        return 0;
    }
    const btVector3 down = unit_or(island.bodies[0]->getGravity(), zero());
    float top = INFINITY, bottom = -INFINITY, thickness = 0;
    for (const Body *body : island.bodies) {
        top = std::min(top, down.dot(body->getCenterOfMassPosition()));
        bottom = std::max(bottom, down.dot(body->getCenterOfMassPosition()));
        thickness += 2 * body->inner_radius / static_cast<float>(island.bodies.size());
    }
    return std::min(rate_per_layer * (bottom - top) / thickness, most_stack_rate);
}

// The substeps a second in which no bouncing point closes by more than its share of the thinner body.
float bouncing_rate_of(const Island &island) {
    float rate = 0;
    for (size_t i = 0; i < island.contacts.size(); i++) {
        const btPersistentManifold &manifold = *island.manifolds[i];
        const float thickness =
            std::min(Body::of(manifold.getBody0())->inner_radius, Body::of(manifold.getBody1())->inner_radius);
        for (uint32_t k = 0; k < island.contacts[i]->point_count && is_bouncy(manifold); k++) {
            rate = std::max(rate, island.contacts[i]->points[k].closing_speed / (most_early_bounce * thickness));
        }
    }
    return rate;
}

} // namespace

// In substeps a second (after Macklin et al., "Small Steps in Physics Simulation", 2019).
float World::needed_rate() const {
    float rate = 0;
    for (const Joint *joint : island_.joints) {
        const float needed = joint->needed_rate(!island_.contacts.empty());
        for (Body *end : {joint->bodies[0], joint->bodies[1]}) {
            end->history.substep_rate = end->is_dynamic() ? std::min(std::max(end->history.substep_rate, needed),
                                                                     most_substeps_of(island_) / dt_)
                                                          : 0;
        }
    }
    for (const Body *body : island_.bodies) {
        rate = std::max({rate, body->history.substep_rate, std::sqrt(tumbling_of(*body)) / most_tumble});
    }
    for (const Pair *pair : pairs_) {
        for (const Body *body : {&pair->a, &pair->b}) {
            const float turn = body->turn_rate(body->getAngularVelocity());
            const float fall =
                island_.bodies.size() > 1 ? body->acceleration().length() / (most_fall * body->inner_radius) : 0;
            rate = std::max({rate, turn / most_turn, std::sqrt(fall)});
        }
    }
    return rate;
}

// Fills the island's contacts for the next h seconds. At first it has those that were found for the whole step.
void World::find_contacts(float time, float h, bool is_first) {
    for (Body *body : island_.bodies) {
        body->expected_travel = body->getLinearVelocity() * h;
        body->expected_turn = body->outline_speed(body->getAngularVelocity()) * h;
        body->free_time = h;
        body->is_pushed = false;
        if (!is_first) {
            cover(*body, h, true);
        }
        for (const Joint *joint : body->joints) {
            std::for_each_n(joint->bodies.begin(), joint->is_gear() ? 4 : 2, [&](Body *end) { bring_to(*end, time); });
        }
    }
    pairs_.clear();
    for (Body *body : island_.bodies) {
        const bool is_fast = body->joints.empty() && body->expected_travel.length() > body->inner_radius / 2;
        for (Pair *pair : body->pairs) {
            Body &other = pair->other(*body);
            const bool is_outside =
                other.is_dynamic() && (!other.isActive() || other.getIslandTag() != body->getIslandTag());
            if (is_outside ? is_first || !is_fast : &pair->a != body) {
                continue;
            }
            bring_to(other, time);
            if (!is_first) {
                narrow_phase_.update(*scene_, *pair, h);
            }
            if (is_outside && pair->distance() < INFINITY) {
                // It has been knocked toward another island. It waits at that body, and strikes it in the next step.
                for (const Contact &contact : pair->contacts) {
                    std::for_each_n(contact.points, contact.point_count, [&](const Contact::Point &point) {
                        body->free_time = arrival_of(point, 0, body->free_time);
                    });
                }
                pair->clear();
            } else if (!is_outside && !pair->contacts.empty()) {
                pairs_.push_back(pair);
            }
        }
    }
    const auto moving = std::count_if(pairs_.begin(), pairs_.end(), [](const Pair *pair) { return !pair->is_slow; });
    island_.is_settled = static_cast<size_t>(moving) <= pairs_.size() / settled_share;
    // The last rows of a sweep are met best, and the level must never yield.
    island_.contacts.clear();
    island_.manifolds.clear();
    for (const bool is_level : {false, true}) {
        for (Pair *pair : pairs_) {
            for (size_t i = 0; i < pair->contacts.size() && pair->b.isStaticObject() == is_level; i++) {
                if (pair->contacts[i].state == Contact::solid) {
                    island_.contacts.push_back(&pair->contacts[i]);
                    island_.manifolds.push_back(pair->manifolds[i]);
                }
            }
        }
    }
    for (btPersistentManifold *manifold : island_.foreign_manifolds) {
        if (!is_first) {
            manifold->refreshContactPoints(manifold->getBody0()->getWorldTransform(),
                                           manifold->getBody1()->getWorldTransform());
        }
        island_.manifolds.push_back(manifold);
    }
}

bool World::has_impact(float bounce_window, bool dead_too) const {
    for (size_t i = 0; i < island_.contacts.size(); i++) {
        const Contact &contact = *island_.contacts[i];
        const bool bounces = is_bouncy(*island_.manifolds[i]);
        for (uint32_t k = 0; k < contact.point_count && (bounces || dead_too); k++) {
            const Contact::Point &point = contact.points[k];
            if (is_arriving(contact, point, bounces ? bounce_window : instant * dt_) &&
                point.closing_speed > impact_speed(*scene_, *island_.manifolds[i], point, dt_)) {
                return true;
            }
        }
    }
    return false;
}

// The time to the next impact that is worth a substep of its own, or h. In a larger island a slow, dead one is not: its
// speculative contact slows it in one substep and stops it in the next.
float World::time_to_impact(float h) const {
    const bool is_small = island_.objects.size() + island_.contacts.size() <= dead_impact_budget;
    float earliest = h;
    for (size_t i = 0; i < island_.contacts.size(); i++) {
        const Contact &contact = *island_.contacts[i];
        const btPersistentManifold &manifold = *island_.manifolds[i];
        const Body &a = *Body::of(manifold.getBody0()), &b = *Body::of(manifold.getBody1());
        const btVector3 &normal = manifold.getContactPoint(0).m_normalWorldOnB;
        const float acceleration =
            std::max(-normal.dot(a.acceleration()), 0.0f) + std::max(normal.dot(b.acceleration()), 0.0f);
        const float fast = is_small || is_bouncy(manifold) ? 0 : std::min(a.inner_radius, b.inner_radius) / (2 * h);
        for (const Contact::Point *point = contact.points; point < contact.points + contact.point_count; point++) {
            const float arrival = arrival_of(*point, acceleration, earliest);
            if (arrival < earliest && !is_arriving(contact, *point, instant * dt_) &&
                point->closing_speed + acceleration * arrival >
                    std::max(fast, impact_speed(*scene_, manifold, *point, dt_))) {
                earliest = arrival;
            }
        }
    }
    return earliest;
}

// Whether the solve has sent a body so far from where its contacts were looked for that it might pass through
// something.
bool World::has_strayed(float h) {
    bool strayed = false;
    for (Body *body : island_.bodies) {
        const auto [linear, angular] = solver.velocity_of(*body);
        const btVector3 travel = (linear - body->acceleration() * h) * h, &path = body->expected_travel;
        const float along = path.length2() > 0 ? std::clamp(travel.dot(path) / path.length2(), 0.0f, 1.0f) : 0;
        const float excess =
            travel.distance(path * along) +
            std::clamp(body->outline_speed(angular) * h - body->expected_turn, 0.0f, body->outer_radius);
        if (excess > body->extra_reach + std::max(contact_margin, body->inner_radius / 2)) {
            body->extra_reach = 1.5f * excess;
            strayed = true;
        }
    }
    return strayed;
}

// Each solve reports the contacts that pushed, and the core adds those up.
void World::report_contacts(bool is_last) {
    for (size_t i = 0; i < island_.contacts.size(); i++) {
        const Contact &contact = *island_.contacts[i];
        const btPersistentManifold &manifold = *island_.manifolds[i];
        phy_contact_report report = {contact.collider_a,
                                     contact.collider_b,
                                     {},
                                     from_bullet(-manifold.getContactPoint(0).m_normalWorldOnB),
                                     INFINITY,
                                     0,
                                     0,
                                     0};
        btVector3 weighted = zero();
        for (int k = 0; k < manifold.getNumContacts(); k++) {
            const Contact::Point &point = contact.points[k];
            const btManifoldPoint &native = manifold.getContactPoint(k);
            if (point.distance < report.separation) {
                report.separation = point.distance;
                report.triangle = point.triangle;
                report.point = from_bullet(native.m_positionWorldOnB);
            }
            report.impulse += native.m_appliedImpulse;
            report.approach_speed = std::max(report.approach_speed, point.closing_speed);
            weighted +=
                (native.m_positionWorldOnB - manifold.getContactPoint(0).m_positionWorldOnB) * native.m_appliedImpulse;
        }
        if (report.impulse > 0) {
            report.point = from_bullet(manifold.getContactPoint(0).m_positionWorldOnB + weighted / report.impulse);
            Body::of(manifold.getBody0())->is_pushed = Body::of(manifold.getBody1())->is_pushed = true;
        }
        if (report.impulse > 0 || (is_last && report.separation <= PHY_PART_DISTANCE)) {
            contacts_.push_back(report);
        }
        profile_.contacts += is_last ? contact.point_count : 0;
    }
}

// A body that only forces act on follows its parabola, so that a bounce returns it to the height that it fell from.
void World::integrate(float h) {
    const bool has_foreign = island_.constraints.size() > island_.joints.size() || !island_.foreign_manifolds.empty();
    for (btCollisionObject *object : island_.objects) {
        btRigidBody &rigid = *btRigidBody::upcast(object);
        Body *body = Body::of(object);
        if (body == nullptr) {
            rigid.proceedToTransform(
                advanced(rigid.getWorldTransform(), rigid.getLinearVelocity(), rigid.getAngularVelocity(), h));
            continue;
        }
        const btVector3 solved = body->getLinearVelocity();
        body->limit_speed(*phy_scene_body_at(scene_, body->slot));
        const bool is_free =
            !body->is_pushed && body->joints.empty() && !has_foreign && solved == body->getLinearVelocity();
        const btVector3 mean = body->getLinearVelocity() - body->acceleration() * (is_free ? h / 2 : 0);
        const bool tumbles = body->joints.empty() && body->tumbles();
        const float seconds = std::min(h, body->free_time);
        body->proceedToTransform(
            advanced(body->getWorldTransform(), mean, tumbles ? zero() : body->getAngularVelocity(), seconds));
        if (tumbles) {
            body->tumble(seconds);
        }
        body->update_inertia();
        surroundings_.guard_level(*scene_, *body);
        body->extra_reach = 0;
    }
}

// Chooses the length of the substeps that are left, and finds the contacts for the first.
float World::plan_substep(float left, const phy_range &rates, bool has_contacts) {
    const float rate = std::max(rates.lower, rates.upper > rates.lower ? std::min(rates.upper, needed_rate()) : 0);
    const float h = left / std::max(std::ceil(std::min(left * rate - 0.01f, float{PHY_BULLET_MAX_SUBSTEPS})), 1.0f);
    if (h < left || !has_contacts) {
        find_contacts(dt_ - left, h, false);
    }
    return h;
}

// Solves a substep of h, and again if that shows it to be too long, or its contacts too few. Returns its length.
float World::solve_substep(float time, float h, float most_rate) {
    solver.solve(getSolverInfo(), h);
    for (int pass = 0; pass < most_repeats; pass++) {
        float turn = 0;
        for (const Pair *pair : pairs_) {
            for (const Body *body : {&pair->a, &pair->b}) {
                turn = std::max(turn, body->is_dynamic() ? body->turn_rate(solver.velocity_of(*body).second) : 0);
            }
        }
        const float parts = std::floor(h * std::min(turn / most_turn, most_rate));
        h = parts >= 2 ? h / parts : h;
        if (!has_strayed(h) && !(parts >= 2)) {
            break;
        }
        solver.discard();
        find_contacts(time, h, false);
        solver.solve(getSolverInfo(), h);
    }
    return h;
}

void World::advance_island() {
    solver.begin(island_);
    for (Body *body : island_.bodies) {
        body->history.substep_rate *= rate_kept;
    }
    find_contacts(0, dt_, true);
    for (Joint *joint : island_.joints) {
        joint->begin_step(*scene_, dt_);
    }
    const size_t size = island_.objects.size() + island_.manifolds.size() +
                        island_.constraints.size() * (island_.contacts.empty() ? 1 : touching_joint_cost);
    const size_t substeps_in_budget = substep_budget / size;
    const float set_rate = static_cast<float>(options_.substeps) / dt_,
                affordable = std::min(static_cast<float>(substeps_in_budget), most_substeps_of(island_)) / dt_;
    phy_range rates = set_rate > 0 ? phy_range{set_rate, set_rate} : phy_range{least_rate_of(island_), affordable};
    size_t impacts_left = std::min(impact_budget / size, most_impacts);
    const float moment = instant * dt_;
    int solves = 0;
    for (float left = dt_; left > 0; solves++) {
        if (impacts_left == 0) {
            rates.lower = std::max(rates.lower, std::min(rates.upper, bouncing_rate_of(island_)));
        }
        float whole = plan_substep(left, rates, solves == 0);
        for (size_t pass = 0; pass < std::max(impact_passes, impacts_left); pass++, solves++) {
            // With no time left to spend on them, bodies bounce from up to a substep away.
            const float bounce_window = impacts_left > 0 ? moment : whole;
            if (!has_impact(bounce_window, impacts_left > 0 && size <= dead_solve_budget)) {
                break;
            }
            solver.solve_impact(getSolverInfo(), whole, moment, bounce_window);
            report_contacts(false);
            whole = plan_substep(left, rates, false);
        }
        float h = impacts_left > 0 ? time_to_impact(whole) : whole;
        if (h < whole) {
            h = std::max(std::min(h, left - moment / 2), std::min(left, moment / 2));
            impacts_left--;
        }
        h = solve_substep(dt_ - left, h, rates.upper);
        solver.keep(h < brief * dt_);
        left -= h;
        report_contacts(!(left > 0));
        integrate(h);
    }
    for (size_t i = 0; i < pairs_.size() && solves > 1; i++) { // Bullet's manifolds show the whole step's impulses
        pairs_[i]->refresh();
    }
    for (const Joint *joint : island_.joints) {
        reactions_.push_back(joint->report());
    }
}

} // namespace phy_bullet
