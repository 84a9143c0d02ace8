/* Worlds that were saved with each layout of the kit's records. A new layout adds a file; none is written again. */
#include "driver.h"
#include "walker.h"

#include <stdio.h>

static phy_world *open_saved(const char *path) {
    static char bytes[65536];
    FILE *file = fopen(path, "rb");
    expect(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    phy_world *world = make_world();
    expect_ok(phy_world_restore(world, bytes, size));
    return world;
}

/* Each file has a character a sixth of a second into a launch of (1, 5, 0) m/s, another on a platform that moves at
 * 2 m/s along Z, and a rig. */
static void characters_and_rigs_saved_in_each_layout_open_whole(void) {
    phy_world *world =
        open_saved(CHOOSE("version 1", "version 2") ? KIT_FOLDER "/layout-2.world" : KIT_FOLDER "/layout-1.world");
    const walker jumper = {world, phy_body_character(world, phy_body_find(world, "jumper"))};
    const walker rider = {world, phy_body_character(world, phy_body_find(world, "rider"))};
    const phy_rig braid = {phy_node_find(world, NO_NODE, "braid").id};
    const phy_character_settings settings = phy_character_settings_of(world, jumper.character);
    expect(settings.radius == 0.25f && settings.mass == 60 && phy_rig_settings_of(world, braid).drag == 3);
    expect_vector(state_of(rider).ground_velocity, vec(0, 0, 2), 1e-4f);
    const phy_vec3 start = feet_of(rider);
    for (int i = 0; i < 20; i++) {
        expect_ok(phy_character_move(world, rider.character, ORIGIN, STEP));
        expect_ok(phy_rig_before_step(world, braid));
        stand(jumper, STEP);
    }
    expect_vector(feet_of(jumper), vec(0.5f, 2.5f - GRAVITY / 8, 0), 1e-3f);
    expect_vector(phy_vec3_sub(feet_of(rider), start), vec(0, 0, 40 * STEP), 1e-3f);
}

/* The file is one second into a game. A default car with a limited slip and drag speeds up along Z at half throttle. A
 * buoy of half the density drifts on a salt river. A powered humanoid hangs in the air with its left arm lowered. */
static void a_saved_vehicle_water_and_ragdoll_open_whole_and_run(void) {
    phy_world *world = open_saved(KIT_FOLDER "/vehicle-water-ragdoll-1.world");
    const phy_body chassis = phy_body_find(world, "car"), buoy = phy_body_find(world, "buoy");
    const car who = {world, chassis, phy_body_vehicle(world, chassis)};
    const phy_vehicle_settings tuning = phy_vehicle_settings_of(world, who.vehicle);
    const phy_vehicle_state dashboard = phy_vehicle_state_of(world, who.vehicle);
    expect(tuning.axle_bias == 2.5f && tuning.drag == 0.4f && phy_vehicle_wheel_count(world, who.vehicle) == 4);
    expect(dashboard.controls.throttle == 0.5f && dashboard.gear == 2 && dashboard.wheels_on_ground == 4);
    expect_near(dashboard.rpm, 3343, 1);
    expect_near(phy_vehicle_wheel(world, who.vehicle, 3).radius, 0.33f, 1e-4f);
    expect_near(phy_vehicle_wheel_state(world, who.vehicle, 0).spin, 35.68f, 0.01f);

    phy_water river;
    expect_equal(phy_world_waters(world, &river, 1), 1);
    const phy_water_settings water = phy_water_settings_of(world, river);
    expect(water.density == 1025 && water.bounds.lower.x == 20 && water.current.z == 0.5f);

    const phy_body hips = phy_body_find(world, "hips"), arm = phy_body_find(world, "left upper arm");
    size_t bone = 0;
    const phy_ragdoll figure = phy_body_ragdoll(world, arm, &bone);
    expect(bone == PHY_HUMANOID_LEFT_UPPER_ARM && phy_ragdoll_mode_of(world, figure) == PHY_RAGDOLL_POWERED);
    expect(phy_ragdoll_strength(world, figure, bone) == 2 && phy_ragdoll_support(world, figure) == 1.5f);

    for (int i = 0; i < 30; i++) {
        step_vehicles(world, STEP, NULL);
        expect_ok(phy_ragdoll_before_step(world, figure));
        expect_ok(phy_water_before_step(world, NULL));
        step(world, 1);
    }
    expect_near(forward_speed(who), 12.67f, 0.1f); /* as it went on in the world that was saved */
    expect_vector(position_of(world, buoy), vec(30, 0, 0.75f), 0.005f);
    expect_vector(position_of(world, hips), vec(-8, 1 + 0.53f * 1.8f, 0), 0.01f);
    expect_vector(phy_quat_rotate(phy_body_pose(world, arm).rotation, X_AXIS), vec(cosf(0.5f), -sinf(0.5f), 0), 0.035f);
}

MAIN(CASE(characters_and_rigs_saved_in_each_layout_open_whole),
     CASE(a_saved_vehicle_water_and_ragdoll_open_whole_and_run))
