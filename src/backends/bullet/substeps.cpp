// One island's step. It is cut into as many substeps as its motion and its loads need, and again at each impact.
#include "backends/bullet/world.hpp"

namespace phy_bullet {
namespace {

// An island's substeps, and its impacts, times its bodies, contacts and joints stay under these.
constexpr size_t substep_budget = 4000, impact_budget = 1500, dead_impact_budget = 8;
constexpr float most_measured_substeps = 32;
constexpr size_t most_impacts = 64;

constexpr float jointed_rate = 120;    // 1/s: the least for an island with joints
constexpr float most_turn = 0.25f;     // rad in a substep, of a body's outline
constexpr float most_tumble = 0.08f;   // the root of the angle by which the gyroscopic term turns it in one
constexpr float most_fall = 0.05f;     // from rest in a substep, as a share of a touching body's inner radius
constexpr float rate_kept = 0.9f;      // of a joint's need, from step to step
constexpr float instant = 1.0f / 4000; // of a step: what arrives within this has arrived

// The angular acceleration of a free body, from Euler's equations.
float tumbling_of(const Body &body) {
    const btVector3 spin = body.getAngularVelocity() * body.getWorldTransform().getBasis();
    return (spin.cross(body.getLocalInertia() * spin) * body.getInvInertiaDiagLocal() * body.getAngularFactor())
        .length();
}

// When a point will touch, if within h. `acceleration` is the most with which it may close.
float arrival_of(const Contact::Point &point, float acceleration, float h) {
    const float speed = point.closing_speed, gap = std::max(point.distance, 0.0f);
    return speed > 0 ? std::min(h, 2 * gap / (speed + std::sqrt(speed * speed + 4 * acceleration * gap))) : h;
}

} // namespace

// In substeps a second (after Macklin et al., "Small Steps in Physics Simulation", 2019).
float World::needed_rate() const {
    float rate = island_.joints.empty() ? 0 : jointed_rate;
    for (const Joint *joint : island_.joints) {
        const float needed = joint->needed_rate();
        for (Body *end : {joint->bodies[0], joint->bodies[1]}) {
            end->history.substep_rate =
                end->is_dynamic() ? std::min(std::max(end->history.substep_rate, needed), most_measured_substeps / dt_)
                                  : 0;
        }
    }
    for (const Body *body : island_.bodies) {
        rate = std::max({rate, body->history.substep_rate, std::sqrt(tumbling_of(*body)) / most_tumble});
    }
    for (const Pair *pair : pairs_) {
        for (const Body *body : {&pair->a, &pair->b}) {
            const float turn = body->outline_speed(body->getAngularVelocity()) / body->outer_radius;
            const float fall =
                island_.bodies.size() > 1 ? body->acceleration().length() / (most_fall * body->inner_radius) : 0;
            rate = std::max({rate, turn / most_turn, std::sqrt(fall)});
        }
    }
    return rate;
}

void World::bring_to(Body &body, float time) {
    if (body.move < 0) {
        return;
    }
    Move &move = moves_[static_cast<size_t>(body.move)];
    if (move.time != time) {
        move.time = time;
        body.setWorldTransform(advanced(move.start, body.getLinearVelocity(), body.getAngularVelocity(), time));
    }
}

// Fills the island's contacts for the next h seconds. At first it has those that were found for the whole step.
void World::find_contacts(float time, float h, bool is_first) {
    for (Body *body : island_.bodies) {
        body->expected_travel = body->getLinearVelocity() * h;
        body->expected_turn = body->outline_speed(body->getAngularVelocity()) * h;
        body->free_time = h;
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
        const bool is_bouncy = island_.manifolds[i]->getContactPoint(0).m_combinedRestitution > 0;
        for (uint32_t k = 0; k < contact.point_count && (is_bouncy || dead_too); k++) {
            if (contact.points[k].closing_speed > PHY_BOUNCE_SPEED &&
                is_arriving(contact, contact.points[k], is_bouncy ? bounce_window : instant * dt_)) {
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
        const bool matters = is_small || manifold.getContactPoint(0).m_combinedRestitution > 0;
        const float least_speed =
            std::max(PHY_BOUNCE_SPEED, matters ? 0 : std::min(a.inner_radius, b.inner_radius) / (2 * h));
        for (const Contact::Point *point = contact.points; point < contact.points + contact.point_count; point++) {
            if (point->closing_speed + acceleration * h > least_speed && !is_arriving(contact, *point, instant * dt_)) {
                earliest = arrival_of(*point, acceleration, earliest);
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
        body->proceedToTransform(
            advanced(body->getWorldTransform(), mean, body->getAngularVelocity(), std::min(h, body->free_time)));
        body->update_inertia();
        body->extra_reach = 0;
    }
}

void World::advance_island() {
    const btContactSolverInfo &settings = getSolverInfo();
    solver.begin(island_);
    for (Body *body : island_.bodies) {
        body->history.substep_rate *= rate_kept;
    }
    find_contacts(0, dt_, true);
    for (Joint *joint : island_.joints) {
        joint->begin_step(*scene_, dt_);
    }
    const size_t size = island_.objects.size() + island_.manifolds.size() + island_.constraints.size();
    const float least_rate = island_.joints.empty() ? 0 : jointed_rate;
    const float most_rate = std::min(static_cast<float>(substep_budget / size), most_measured_substeps) / dt_;
    size_t impacts_left = std::min(impact_budget / size, most_impacts);
    int solves = 0;
    for (float left = dt_; left > 0; solves++) {
        const float rate = options_.substeps > 0 ? static_cast<float>(options_.substeps) / dt_
                                                 : std::max(least_rate, std::min(most_rate, needed_rate()));
        const float whole =
            left / std::max(std::ceil(std::min(left * rate - 0.01f, float{PHY_BULLET_MAX_SUBSTEPS})), 1.0f);
        if (whole < dt_) {
            find_contacts(dt_ - left, whole, false);
        }
        // With no time left to spend on them, bodies bounce from up to a substep away.
        const float bounce_window = impacts_left > 0 ? instant * dt_ : whole;
        for (int pass = 0; pass < 4 && has_impact(bounce_window, impacts_left > 0 && size <= 4 * dead_impact_budget);
             pass++, solves++) {
            solver.solve_impact(settings, whole, instant * dt_, bounce_window);
            report_contacts(false);
            find_contacts(dt_ - left, whole, false);
        }
        float h = impacts_left > 0 ? time_to_impact(whole) : whole;
        if (h < whole) {
            h = std::max(std::min(h, left - instant * dt_ / 2), std::min(left, instant * dt_ / 2));
            impacts_left--;
        }
        for (Body *body : island_.bodies) {
            body->damp(*phy_scene_body_at(scene_, body->slot), h);
            body->is_pushed = false;
        }
        solver.solve(settings, h);
        for (int pass = 0; pass < 2 && has_strayed(h); pass++) {
            solver.discard();
            find_contacts(dt_ - left, h, false);
            solver.solve(settings, h);
        }
        solver.keep(h < std::min(whole, dt_ / PHY_BULLET_MAX_SUBSTEPS * 4) / 4 || h < dt_ / 256);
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
