/* Draws each collider at its body's interpolated pose. OpenGL 1.1 needs no loader and no shaders. */
#include "window.h"

#include <GLFW/glfw3.h>

#include <math.h>

#define FLASH_SECONDS 0.25 /* for which a crate lights up after a thud */

enum {
    MAX_COLLIDERS = 64,
    SLICES = 16
};

static const float colours[ROLE_COUNT][3] = {
    [ROLE_GROUND] = {0.55f, 0.57f, 0.6f},    [ROLE_PLAYER] = {0.2f, 0.45f, 0.95f},
    [ROLE_PLATFORM] = {0.95f, 0.65f, 0.2f},  [ROLE_CRATE] = {0.7f, 0.5f, 0.3f},
    [ROLE_RED_CRATE] = {0.85f, 0.2f, 0.2f},  [ROLE_PLATE] = {1, 0.5f, 0.5f},
    [ROLE_DOOR] = {0.45f, 0.25f, 0.25f},     [ROLE_GEM] = {1, 0.9f, 0.1f},
    [ROLE_CHECKPOINT] = {0.3f, 0.85f, 0.9f}, [ROLE_GOAL] = {0.2f, 0.85f, 0.35f},
};

static void draw_box(phy_vec3 half_size) {
    static const float corners[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    glScalef(half_size.x, half_size.y, half_size.z);
    glBegin(GL_QUADS);
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        float point[3] = {0, 0, 0};
        point[axis] = face % 2 ? 1 : -1;
        glNormal3fv(point);
        for (int corner = 0; corner < 4; ++corner) {
            point[(axis + 1) % 3] = corners[corner][0];
            point[(axis + 2) % 3] = corners[corner][1];
            glVertex3fv(point);
        }
    }
    glEnd();
}

/* A sphere whose halves are pulled apart; the equator is two rings, one for each. */
static void draw_capsule(float radius, float half_height) {
    const int equator = SLICES / 4;
    for (int band = 0; band <= 2 * equator; ++band) {
        glBegin(GL_QUAD_STRIP);
        for (int vertex = 0; vertex <= 2 * SLICES + 1; ++vertex) {
            const int ring = band + vertex % 2;
            const int slice = vertex / 2;
            const bool is_upper = ring <= equator;
            const float down = 2 * PHY_PI * (float)(is_upper ? ring : ring - 1) / SLICES;
            const float around = 2 * PHY_PI * (float)slice / SLICES;
            const phy_vec3 normal = {sinf(down) * cosf(around), cosf(down), sinf(down) * sinf(around)};
            glNormal3f(normal.x, normal.y, normal.z);
            glVertex3f(radius * normal.x, radius * normal.y + (is_upper ? half_height : -half_height),
                       radius * normal.z);
        }
        glEnd();
    }
}

static void draw_collider(const game_state *game, phy_collider collider) {
    static const float white[3] = {1, 1, 1};
    const phy_body body = phy_collider_body(game->world, collider);
    const phy_collider_def def = phy_collider_definition(game->world, collider);
    const bool flashes =
        body.id == game->last_thud.id && phy_world_time(game->world) < game->last_thud_time + FLASH_SECONDS;
    glColor3fv(flashes ? white : colours[phy_body_user_data(game->world, body)]);

    const phy_mat4 matrix =
        phy_pose_to_matrix(phy_pose_multiply(phy_body_interpolated_pose(game->world, body), def.pose));
    glPushMatrix();
    glMultMatrixf(matrix.m);
    if (def.shape.type == PHY_BOX) {
        draw_box(def.shape.half_extents);
    } else {
        draw_capsule(def.shape.radius, def.shape.half_height);
    }
    glPopMatrix();
}

static void draw_rope(const phy_world *world, phy_joint pulley) {
    const phy_joint_def def = phy_joint_definition(world, pulley);
    const phy_vec3 points[4] = {
        phy_pose_transform(phy_body_interpolated_pose(world, def.body_a), def.frame_a.position), def.wheel_a,
        def.wheel_b, phy_pose_transform(phy_body_interpolated_pose(world, def.body_b), def.frame_b.position)};
    glColor3f(0.1f, 0.1f, 0.1f);
    glLineWidth(2);
    glBegin(GL_LINE_STRIP);
    for (int index = 0; index < 4; ++index) {
        glVertex3f(points[index].x, points[index].y, points[index].z);
    }
    glEnd();
}

/* From the side and above. */
static void follow_player(const game_state *game, int width, int height) {
    const double half_width = 0.4 * width / (height > 0 ? height : 1);
    glViewport(0, 0, width, height);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum(-half_width, half_width, -0.4, 0.4, 1, 100);

    const phy_body player = phy_character_body(game->world, game->level.player);
    const phy_vec3 feet = phy_body_interpolated_pose(game->world, player).position;
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glTranslatef(0, 0, -13);
    glRotatef(25, 1, 0, 0);
    glRotatef(15, 0, 1, 0);
    glTranslatef(-feet.x - 2, -feet.y - 0.5f, 0);
}

void window_draw(const game_state *game, int width, int height) {
    static const float sun[4] = {-0.3f, 0.8f, 0.5f, 0};
    static const float sky_light[4] = {0.35f, 0.35f, 0.35f, 1};
    glClearColor(0.72f, 0.83f, 0.95f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    follow_player(game, width, height);

    glEnable(GL_DEPTH_TEST);
    glEnable(GL_NORMALIZE);
    glEnable(GL_COLOR_MATERIAL);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glLightfv(GL_LIGHT0, GL_POSITION, sun);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, sky_light);

    phy_collider colliders[MAX_COLLIDERS];
    const size_t count = phy_world_colliders(game->world, colliders, MAX_COLLIDERS);
    for (size_t index = 0; index < count && index < MAX_COLLIDERS; ++index) {
        draw_collider(game, colliders[index]);
    }
    draw_rope(game->world, game->level.rope);
}
