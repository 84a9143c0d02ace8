#include "renderer.h"

#include "shaders.h"
#include "water.h"

#include <physics/vehicle.h>

enum {
    SHADOW_SIZE = 2048
};

static const color haze = {0.80f, 0.86f, 0.92f, 1};
static const color tire_paint = {0.3f, 0.3f, 0.33f, 1}, water_paint = {0.16f, 0.48f, 0.7f, 0.75f};
static const phy_vec3 toward_sun = {-0.48f, 0.76f, 0.44f};
static const float line_pixels = 2;
static const float marker_share = 0.01f;   /* of the camera's distance */
static const float least_ground_width = 8; /* m: a flat static box as wide as this is drawn as ground */

/* In multiples of the camera's distance: the half width of what is shadowed, and the depths that are drawn. */
static const float shadow_reach = 1.4f;
static const float nearest_depth = 0.02f, farthest_depth = 40;

typedef struct line {
    phy_vec3 from, to;
    color paint;
} line;

typedef struct collector {
    renderer *painter;
    const picture *wanted;
} collector;

bool renderer_create(renderer *painter) {
    *painter = (renderer){0};
    if (!(painter->solid_program = gl_program(solid_vertex_shader, solid_fragment_shader)) ||
        !(painter->shadow_program = gl_program(solid_vertex_shader, shadow_fragment_shader)) ||
        !(painter->line_program = gl_program(line_vertex_shader, line_fragment_shader))) {
        return false;
    }
    gl.GenTextures(1, &painter->shadow_map);
    gl.BindTexture(GL_TEXTURE_2D, painter->shadow_map);
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                  NULL);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    gl.GenFramebuffers(1, &painter->shadow_framebuffer);
    gl.BindFramebuffer(GL_FRAMEBUFFER, painter->shadow_framebuffer);
    gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, painter->shadow_map, 0);
    gl.DrawBuffer(GL_NONE);
    gl.ReadBuffer(GL_NONE);

    gl.GenVertexArrays(1, &painter->line_array);
    gl.GenBuffers(1, &painter->line_buffer);
    gl.BindVertexArray(painter->line_array);
    gl.BindBuffer(GL_ARRAY_BUFFER, painter->line_buffer);
    gl_attribute(0, 3, sizeof(line), offsetof(line, from), true);
    gl_attribute(1, 3, sizeof(line), offsetof(line, to), true);
    gl_attribute(2, 4, sizeof(line), offsetof(line, paint), true);
    return true;
}

void renderer_destroy(renderer *painter) {
    models_destroy(&painter->shapes);
    free(painter->lines[0].items);
    free(painter->lines[1].items);
}

static bool is_ground(const phy_drawn_shape *drawn) {
    if (drawn->shape.type == PHY_MESH) {
        return drawn->body_type == PHY_STATIC && phy_mesh_definition(drawn->shape.mesh).hull_count == 0 &&
               !phy_shape_is_2d(drawn->shape);
    }
    const phy_vec3 half = drawn->shape.half_extents;
    const bool is_slab = drawn->shape.type == PHY_BOX && drawn->body_type == PHY_STATIC &&
                         fminf(half.x, half.z) >= least_ground_width / 2 && fminf(half.x, half.z) > 2 * half.y;
    return is_slab || drawn->shape.type == PHY_PLANE;
}

static color paint_of(const phy_drawn_shape *drawn, const picture *wanted) {
    static const color awake[] = {{0.93f, 0.45f, 0.25f, 1},
                                  {0.96f, 0.70f, 0.25f, 1},
                                  {0.86f, 0.33f, 0.33f, 1},
                                  {0.95f, 0.57f, 0.30f, 1},
                                  {0.90f, 0.78f, 0.45f, 1}};
    const float wall_alpha = wanted->see_through_walls ? 0.2f : 1;
    if (drawn->is_trigger) {
        return (color){0.55f, 0.95f, 0.35f, 0.3f};
    }
    if (is_ground(drawn)) {
        return (color){0.76f, 0.77f, 0.76f, 1};
    }
    if (drawn->body_type != PHY_DYNAMIC) {
        return drawn->body_type == PHY_STATIC ? (color){0.56f, 0.57f, 0.6f, wall_alpha}
                                              : (color){0.25f, 0.72f, 0.68f, wall_alpha};
    }
    if (drawn->body.id == wanted->held.id) {
        return (color){1, 1, 1, 1};
    }
    /* Fibonacci hashing, so that neighbours differ and a body keeps its colour. */
    const color own = awake[((drawn->body.id * 0x9E3779B97F4A7C15u) >> 40u) % COUNT_OF(awake)];
    return drawn->is_asleep ? (color){0.3f + 0.25f * own.green, 0.42f + 0.25f * own.green, 0.8f, 1} : own;
}

static void collect_shape(const phy_drawn_shape *drawn, void *context) {
    const collector *frame = context;
    const phy_shape *shape = &drawn->shape;
    instance placed = {
        drawn->pose, {1, 1, 1}, 0, is_ground(drawn) ? PATTERN_SQUARES : PATTERN_NONE, paint_of(drawn, frame->wanted)};
    if (shape->type == PHY_PLANE) {
        /* The square lies under the camera's target, and reaches into the haze. */
        const phy_vec3 target = phy_pose_untransform(drawn->pose, frame->wanted->eye.target);
        const float reach = frame->wanted->eye.distance * farthest_depth / 2;
        placed.pose.position = phy_pose_transform(drawn->pose, phy_vec3_make(target.x, 0, target.z));
        placed.scale = phy_vec3_make(reach, 1, reach);
    } else if (shape->type == PHY_BOX || shape->type == PHY_RECTANGLE) {
        placed.scale = shape->half_extents;
        placed.pattern = is_ground(drawn) ? PATTERN_SQUARES : PATTERN_EDGES;
    } else if (shape->type != PHY_MESH) {
        placed.scale = phy_vec3_make(shape->radius, shape->type == PHY_CYLINDER ? shape->half_height : shape->radius,
                                     shape->type == PHY_CIRCLE ? 0 : shape->radius);
        placed.half_height = shape->type == PHY_CAPSULE ? shape->half_height : 0;
        placed.pattern = drawn->body_type == PHY_STATIC ? PATTERN_NONE : PATTERN_QUARTERS;
    }
    models_add(&frame->painter->shapes, shape, &placed);
}

static color color_of(phy_draw_layer layer) {
    switch (layer) {
    case PHY_DRAW_JOINTS:
        return (color){0.1f, 0.3f, 0.9f, 1};
    case PHY_DRAW_LIMITS:
        return (color){0.1f, 0.6f, 0.2f, 1};
    case PHY_DRAW_CONTACTS:
        return (color){0.75f, 0, 0.6f, 1};
    case PHY_DRAW_BOUNDS:
        return (color){0.1f, 0.1f, 0.1f, 0.45f};
    default:
        return (color){0.22f, 0.17f, 0.12f, 1};
    }
}

static void collect_line(phy_vec3 from, phy_vec3 to, phy_draw_layer layer, void *context) {
    const collector *frame = context;
    const line drawn = {from, to, color_of(layer)};
    list_add(&frame->painter->lines[layer != PHY_DRAW_ROPES && layer != PHY_DRAW_BOUNDS], &drawn, sizeof drawn);
}

/* Wheels and water are no colliders, so debug drawing leaves them out. */
static void collect_wheels(renderer *painter, const phy_world *world) {
    size_t count;
    phy_vehicle *vehicles = scene_list_vehicles(world, &count);
    for (size_t i = 0; i < count; i++) {
        for (size_t index = 0; index < phy_vehicle_wheel_count(world, vehicles[i]); index++) {
            const phy_wheel_state wheel = phy_vehicle_wheel_state(world, vehicles[i], index);
            /* A little too wide, since one that is flush with its body would flicker. */
            const phy_vec3 size = {wheel.shape.radius, 1.2f * wheel.shape.half_height, wheel.shape.radius};
            models_add(&painter->shapes, &wheel.shape,
                       &(instance){wheel.shape_pose, size, 0, PATTERN_QUARTERS, tire_paint});
        }
    }
    free(vehicles);
}

static void collect_water(renderer *painter, const picture *wanted) {
    const size_t count = phy_world_waters(wanted->world, NULL, 0);
    phy_water *waters = calloc(count + 1, sizeof *waters);
    phy_world_waters(wanted->world, waters, waters ? count : 0);
    for (size_t i = 0; waters && i < count; i++) {
        const phy_body body = phy_water_body(wanted->world, waters[i]);
        const float reach = wanted->eye.distance * farthest_depth / 2;
        phy_mesh *mesh = phy_body_is_enabled(wanted->world, body)
                             ? water_mesh(wanted->world, waters[i], wanted->waves, &wanted->eye, reach)
                             : NULL;
        if (mesh) {
            const phy_shape shape = phy_shape_mesh(mesh);
            models_add(&painter->shapes, &shape,
                       &(instance){phy_body_pose(wanted->world, body), {1, 1, 1}, 0, PATTERN_WAVES, water_paint});
            phy_mesh_release(mesh);
        }
    }
    free(waters);
}

static void collect(renderer *painter, const picture *wanted) {
    models_clear(&painter->shapes, false);
    painter->lines[0].count = painter->lines[1].count = 0;
    collector frame = {painter, wanted};
    phy_debug_draw_def def = phy_debug_draw_def_default();
    def.layers = wanted->layers;
    def.marker_size = wanted->eye.distance * marker_share;
    def.shape = collect_shape;
    def.line = collect_line;
    def.context = &frame;
    phy_world_debug_draw(wanted->world, &def);
    collect_wheels(painter, wanted->world);
    collect_water(painter, wanted);
}

/* The rows of matrices that take a point, relative to the eye, to clip space. */
typedef struct matrix {
    float rows[4][4];
} matrix;

static void set_row(matrix *m, int row, phy_quat rotation, phy_vec3 local, float offset) {
    const phy_vec3 axis = phy_quat_rotate(rotation, local);
    memcpy(m->rows[row], (const float[]){axis.x, axis.y, axis.z, offset}, sizeof m->rows[row]);
}

static matrix eye_projection(const picture *wanted, const float spread[2]) {
    const phy_quat rotation = camera_pose(&wanted->eye).rotation;
    const float front = nearest_depth * wanted->eye.distance, back = farthest_depth * wanted->eye.distance;
    matrix m;
    set_row(&m, 0, rotation, phy_vec3_make(1 / spread[0], 0, 0), 0);
    set_row(&m, 1, rotation, phy_vec3_make(0, 1 / spread[1], 0), 0);
    set_row(&m, 2, rotation, phy_vec3_make(0, 0, (back + front) / (front - back)), 2 * back * front / (front - back));
    set_row(&m, 3, rotation, phy_vec3_make(0, 0, -1), 0);
    return m;
}

static matrix sun_projection(const camera *eye) {
    const phy_quat rotation = phy_quat_between(phy_vec3_make(0, 0, 1), phy_vec3_normalize(toward_sun));
    const phy_vec3 center = phy_quat_unrotate(rotation, phy_vec3_sub(eye->target, camera_pose(eye).position));
    const float across = 1 / (shadow_reach * eye->distance), deep = across / 3;
    matrix m;
    set_row(&m, 0, rotation, phy_vec3_make(across, 0, 0), -center.x * across);
    set_row(&m, 1, rotation, phy_vec3_make(0, across, 0), -center.y * across);
    set_row(&m, 2, rotation, phy_vec3_make(0, 0, -deep), center.z * deep);
    set_row(&m, 3, rotation, phy_vec3_zero(), 1);
    return m;
}

static void set_vector(GLuint program, const char *name, phy_vec3 value) {
    gl.Uniform3f(gl.GetUniformLocation(program, name), value.x, value.y, value.z);
}

static void use_program(GLuint program, const matrix *projection, const camera *eye) {
    gl.UseProgram(program);
    gl.UniformMatrix4fv(gl.GetUniformLocation(program, "projection"), 1, GL_TRUE, projection->rows[0]);
    set_vector(program, "eye", camera_pose(eye).position);
}

static void draw_shadows(const renderer *painter, const camera *eye, const matrix *sun) {
    gl.BindFramebuffer(GL_FRAMEBUFFER, painter->shadow_framebuffer);
    gl.Viewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
    gl.Clear(GL_DEPTH_BUFFER_BIT);
    use_program(painter->shadow_program, sun, eye);
    models_draw(&painter->shapes, false);
}

static void draw_shapes(const renderer *painter, const camera *eye, const matrix *projection, const matrix *sun) {
    const GLuint program = painter->solid_program;
    use_program(program, projection, eye);
    gl.UniformMatrix4fv(gl.GetUniformLocation(program, "sun_projection"), 1, GL_TRUE, sun->rows[0]);
    set_vector(program, "sun", phy_vec3_normalize(toward_sun));
    set_vector(program, "haze", phy_vec3_make(haze.red, haze.green, haze.blue));
    gl.Uniform1f(gl.GetUniformLocation(program, "reach"), shadow_reach * eye->distance);
    gl.Uniform1f(gl.GetUniformLocation(program, "square"), exp2f(roundf(log2f(eye->distance / 16))));
    gl.BindTexture(GL_TEXTURE_2D, painter->shadow_map);
    models_draw(&painter->shapes, false);
    gl.DepthMask(GL_FALSE);
    models_draw(&painter->shapes, true);
    gl.DepthMask(GL_TRUE);
}

static void draw_lines(const renderer *painter, const list *lines) {
    gl.BindVertexArray(painter->line_array);
    gl.BindBuffer(GL_ARRAY_BUFFER, painter->line_buffer);
    gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(lines->count * sizeof(line)), lines->items, GL_STREAM_DRAW);
    gl.DrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)lines->count);
}

void renderer_draw(renderer *painter, const picture *wanted) {
    const viewport area = wanted->area;
    float spread[2];
    camera_spread((float)area.width / (float)area.height, spread);
    const matrix projection = eye_projection(wanted, spread);
    const matrix sun = sun_projection(&wanted->eye);
    collect(painter, wanted);
    gl.Enable(GL_DEPTH_TEST);
    gl.Enable(GL_BLEND);
    gl.BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    draw_shadows(painter, &wanted->eye, &sun);

    gl.BindFramebuffer(GL_FRAMEBUFFER, wanted->framebuffer);
    gl.Viewport(area.x, area.y, area.width, area.height);
    gl.Scissor(area.x, area.y, area.width, area.height);
    gl.Enable(GL_SCISSOR_TEST);
    gl.ClearColor(haze.red, haze.green, haze.blue, 1);
    gl.Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    gl.Disable(GL_SCISSOR_TEST);
    draw_shapes(painter, &wanted->eye, &projection, &sun);

    use_program(painter->line_program, &projection, &wanted->eye);
    gl.Uniform1f(gl.GetUniformLocation(painter->line_program, "half_width"),
                 line_pixels * spread[1] / (float)area.height);
    draw_lines(painter, &painter->lines[0]);
    gl.Disable(GL_DEPTH_TEST);
    draw_lines(painter, &painter->lines[1]);
}

void renderer_end_frame(renderer *painter) {
    models_clear(&painter->shapes, true);
}
