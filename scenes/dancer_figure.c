/* A figure 1.7 m tall, with hair to the shoulder blades and a skirt to the knee. */
#include "dancer.h"

#define HEAD_RADIUS 0.1f
#define HAIR_RADIUS 0.008f
#define HAIR_LINK 0.05f
#define WAIST_RADIUS 0.17f
#define PANEL_LENGTH 0.085f
#define SKIRT_FLARE 0.3f /* rad from the vertical */
#define SKIRT_SLACK 0.4f /* lets the hem rise in a spin, and leaves no gap that a leg fits through */

static const phy_vec3 ACROSS = {1, 0, 0}, UP = {0, 1, 0};

/* The centre of the shape is `drop` along the bone's own -Y. */
static void add_bone(phy_world *world, dancer_figure *figure, int index, int parent, phy_bone_mode mode,
                     const char *name, phy_pose pose, phy_shape shape, float drop) {
    phy_node_def node = phy_node_def_default();
    node.parent = index > 0 ? figure->bones[parent].node : (phy_node){0};
    node.pose = figure->rest[index] = pose;
    node.name = name;
    figure->bones[index] = phy_bone_default(phy_node_create(world, &node), mode, shape);
    figure->bones[index].shape_pose.position.y = -drop;
}

static void add_limbs(phy_world *world, dancer_figure *figure, phy_pose where) {
    const phy_shape leg = phy_shape_capsule(0.065f, 0.36f);
    add_bone(world, figure, DANCER_ROOT, 0, PHY_BONE_ANIMATED, "dancer", where, (phy_shape){0}, 0);
    add_bone(world, figure, DANCER_HIPS, DANCER_ROOT, PHY_BONE_FOLLOW, "hips", phy_pose_at(0, 0.95f, 0),
             phy_shape_sphere(0.15f), 0);
    add_bone(world, figure, DANCER_CHEST, DANCER_HIPS, PHY_BONE_FOLLOW, "chest", phy_pose_at(0, 0.1f, 0),
             phy_shape_capsule(0.13f, 0.12f), -0.17f);
    add_bone(world, figure, DANCER_HEAD, DANCER_CHEST, PHY_BONE_FOLLOW, "head", phy_pose_at(0, 0.55f, 0),
             phy_shape_sphere(HEAD_RADIUS), 0);
    add_bone(world, figure, DANCER_LEFT_LEG, DANCER_HIPS, PHY_BONE_FOLLOW, "leg", phy_pose_at(0.08f, -0.05f, 0), leg,
             0.47f);
    add_bone(world, figure, DANCER_RIGHT_LEG, DANCER_HIPS, PHY_BONE_FOLLOW, "leg", phy_pose_at(-0.08f, -0.05f, 0), leg,
             0.47f);
}

/* On a ring about the parent's Y axis, leaning outward; its own Z points out. */
static phy_pose on_ring(float bearing, float radius, float height, float lean) {
    const phy_quat turn = phy_quat_from_axis_angle(UP, bearing);
    return phy_pose_make(phy_quat_rotate(turn, (phy_vec3){0, height, radius}),
                         phy_quat_multiply(turn, phy_quat_from_axis_angle(ACROSS, -lean)));
}

/* Round the back of the head, from one temple to the other. */
static void add_strand(phy_world *world, dancer_figure *figure, int strand) {
    const float bearing = PHY_PI * (0.35f + 1.3f * (float)strand / (DANCER_STRANDS - 1));
    const phy_shape link = phy_shape_capsule(HAIR_RADIUS, HAIR_LINK / 2);
    const int first = DANCER_FIRST_HAIR + strand * DANCER_STRAND_LINKS;
    add_bone(world, figure, first, DANCER_HEAD, PHY_BONE_PINNED, "hair",
             on_ring(bearing, HEAD_RADIUS + 0.005f, 0.04f, 0.2f), link, HAIR_LINK / 2);
    for (int i = first + 1; i < first + DANCER_STRAND_LINKS; ++i) {
        add_bone(world, figure, i, i - 1, PHY_BONE_SIMULATE, "hair", phy_pose_at(0, -HAIR_LINK, 0), link,
                 HAIR_LINK / 2);
    }
}

static void add_gore(phy_world *world, dancer_figure *figure, int gore) {
    const float angle = 2 * PHY_PI / DANCER_GORES;
    for (int row = 0; row < DANCER_GORE_PANELS; ++row) {
        const int place = gore * DANCER_GORE_PANELS + row, index = DANCER_FIRST_PANEL + place;
        const float radius = WAIST_RADIUS + ((float)row + 0.5f) * PANEL_LENGTH * sinf(SKIRT_FLARE);
        const phy_shape panel = phy_shape_box((phy_vec3){radius * tanf(angle / 2), PANEL_LENGTH / 2, 0.01f});
        const phy_pose pose = row == 0 ? on_ring(angle * (float)gore, WAIST_RADIUS, 0.02f, SKIRT_FLARE)
                                       : phy_pose_at(0, -PANEL_LENGTH, 0);
        add_bone(world, figure, index, row == 0 ? DANCER_HIPS : index - 1, PHY_BONE_SIMULATE, "skirt", pose, panel,
                 PANEL_LENGTH / 2);
        const int beside = DANCER_FIRST_PANEL + (place + DANCER_GORE_PANELS) % DANCER_LINKS;
        figure->links[place] = (phy_cross_link){(uint32_t)index, (uint32_t)beside, SKIRT_SLACK};
    }
}

phy_rig_def dancer_describe(phy_world *world, phy_pose where, dancer_figure *figure) {
    add_limbs(world, figure, where);
    for (int strand = 0; strand < DANCER_STRANDS; ++strand) {
        add_strand(world, figure, strand);
    }
    for (int gore = 0; gore < DANCER_GORES; ++gore) {
        add_gore(world, figure, gore);
    }
    phy_rig_def def = phy_rig_def_default(figure->bones, DANCER_BONES);
    def.links = figure->links;
    def.link_count = DANCER_LINKS;
    def.name = "dancer's rig";
    return def;
}
