#include "backends/builtin/reports.hpp"
#include "backends/builtin/world.hpp"

#include <atomic>

namespace phy_builtin {
namespace {

constexpr uint32_t reports_per_task = 256;

// Reports the manifolds of a run of Islands::touching that touch or push, from the place of its first result on.
Run report_run(World &world, uint32_t first, uint32_t last, std::atomic<uint32_t> &all_points) {
    Run reports = {{world.islands.touching[first].first_result, 0}};
    const ContactResult *result = &world.solver.results[reports.first];
    uint32_t points = 0;
    for (uint32_t i = first; i < last; i++) {
        const Pair &pair = world.contacts.pairs[world.islands.touching[i].pair];
        const uint32_t b = world.islands.index_by_slot[pair.body_b];
        const phy_vec3 start = world.solver.placements[b].start_center, moved = world.solver.motions[b].translation;
        for (uint32_t counts = pair.point_counts; counts != 0; counts >>= 4, result++) {
            points += counts & 15;
            world.contact_reports[reports.end()] = {pair.a,
                                                    pair.b,
                                                    start + result->arm + moved,
                                                    result->normal,
                                                    result->separation,
                                                    result->impulse,
                                                    result->approach_speed,
                                                    result->triangle};
            reports.count += result->impulse <= 0 && result->separation > PHY_PART_DISTANCE ? 0 : 1;
        }
    }
    all_points += points;
    return reports;
}

// Rounds what is all but zero to a positive zero. The sign of a zero can depend on which manifolds shared a vector, and
// a speed that decayed into subnormal numbers would be slow to compute with.
phy_vec3 canonical(phy_vec3 v) {
    constexpr phy_vec3 tiny = {1e-10f, 1e-10f, 1e-10f};
    return v + tiny - tiny;
}

// Returns whether the body's state is finite.
bool store_body(World &world, const phy_scene &scene, uint32_t slot, phy_moved_body &report) {
    const uint32_t index = world.islands.index_by_slot[slot];
    Motion &motion = world.solver.motions[index];
    limit_speeds(motion, world.solver.forcings[index]);
    const phy_quat q = world.solver.placements[index].rotation;
    Body &body = world.bodies[slot];
    body.center = body.center + canonical(motion.translation);
    body.rotation = {q.x + 0.0f, q.y + 0.0f, q.z + 0.0f, q.w + 0.0f};
    report = {slot, true, {body.pose_from({}), canonical(motion.linear), canonical(motion.angular)}};

    const phyi_step_motion made = {motion.translation, motion.turn, motion.linear, motion.angular, body.reach};
    phyi_rest_update(&world.rests[slot], &scene.sleep_thresholds, &body_at(scene, slot), &made, world.clock.dt);
    return std::isfinite(dot(motion.linear + motion.angular + report.state.pose.position, {1, 1, 1}) + q.w);
}

} // namespace

void report_contacts(World &world, phy_step_output &output) {
    const uint32_t pairs = count_of(world.contacts.touching);
    const uint32_t parts = std::min(world.tasks.threads(), (pairs + reports_per_task - 1) / reports_per_task);
    grow(world.contact_reports, world.islands.constraint_count);
    grow(world.report_runs, parts);
    std::atomic<uint32_t> points{0};
    world.tasks.each(parts, [&](uint32_t part, uint32_t /*worker*/) {
        world.report_runs[part] =
            report_run(world, phyi_part_start(pairs, part, parts), phyi_part_start(pairs, part + 1, parts), points);
    });
    phy_contact_report *reports = world.contact_reports.data();
    output.contacts = reports;
    output.contact_count = 0;
    for (uint32_t part = 0; part < parts; part++) {
        const Run run = world.report_runs[part];
        if (run.first != output.contact_count) {
            std::copy(reports + run.first, reports + run.end(), reports + output.contact_count);
        }
        output.contact_count += run.count;
    }
    output.profile.contacts = points;
}

uint32_t store_bodies(World &world, const phy_scene &scene) {
    world.moved.resize(world.awake.size());
    std::atomic<bool> diverged{false};
    world.tasks.split(0, count_of(world.awake), reports_per_task, [&](uint32_t first, uint32_t last) {
        for (uint32_t i = first; i < last; i++) {
            if (!store_body(world, scene, world.awake[i], world.moved[i])) {
                world.moved[i].awake = false;
                diverged = true;
            }
        }
    });
    const auto failed = [](const phy_moved_body &report) { return !report.awake; };
    return diverged ? std::find_if(world.moved.begin(), world.moved.end(), failed)->body : none;
}

} // namespace phy_builtin
