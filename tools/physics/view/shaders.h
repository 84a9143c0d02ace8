/* The GLSL of the world's picture. Positions are taken relative to the eye first, which keeps far scenes steady. */
#ifndef PHYSICS_TOOL_VIEW_SHADERS_H
#define PHYSICS_TOOL_VIEW_SHADERS_H

/* A capsule is the unit one with its ends moved apart by look.x; look.y is a pattern of models.h. */
static const char solid_vertex_shader[] =
    "layout(location = 0) in vec3 corner;\n"
    "layout(location = 1) in vec3 corner_normal;\n"
    "layout(location = 2) in vec3 position;\n"
    "layout(location = 3) in vec4 rotation;\n"
    "layout(location = 4) in vec3 scale;\n"
    "layout(location = 5) in vec2 look;\n"
    "layout(location = 6) in vec4 paint;\n"
    "uniform mat4 projection, sun_projection;\n"
    "uniform vec3 eye;\n"
    "out vec3 local, from_eye, normal;\n"
    "flat out vec3 size;\n"
    "flat out vec4 tint;\n"
    "flat out int pattern;\n"
    "vec3 turn(vec3 v) { return v + 2 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }\n"
    "void main() {\n"
    "    vec3 end = vec3(0, look.x > 0 ? sign(corner.y) : 0, 0);\n"
    "    local = (corner - end) * scale + end * look.x;\n"
    "    from_eye = turn(local) + (position - eye);\n"
    "    normal = turn(corner_normal);\n"
    "    size = scale;\n"
    "    tint = paint;\n"
    "    pattern = int(look.y);\n"
    "    gl_Position = projection * vec4(from_eye, 1);\n"
    "}\n";

static const char shadow_fragment_shader[] = "void main() {}\n";

static const char solid_fragment_shader[] =
    "in vec3 local, from_eye, normal;\n"
    "flat in vec3 size;\n"
    "flat in vec4 tint;\n"
    "flat in int pattern;\n"
    "uniform mat4 sun_projection;\n"
    "uniform vec3 eye, sun, haze;\n"
    "uniform float reach, square;\n"
    "uniform sampler2DShadow shadows;\n"
    "out vec4 result;\n"
    "float sunlight(vec3 n) {\n"
    "    float texel = 1.0 / textureSize(shadows, 0).x;\n"
    "    vec3 p = (sun_projection * vec4(from_eye + n * 4 * texel * reach, 1)).xyz * 0.5 + 0.5;\n"
    "    float lit = 0;\n"
    "    for (int i = 0; i < 4; i++)\n"
    "        lit += texture(shadows, p + vec3((vec2(i % 2, i / 2) - 0.5) * texel, -0.0002)) / 4;\n"
    "    vec3 border = abs(p - 0.5);\n"
    "    return mix(lit, 1, smoothstep(0.45, 0.5, max(border.x, max(border.y, border.z))));\n"
    "}\n"
    "float shade() {\n"
    "    if (pattern == 1) {\n" /* a box's edges */
    "        vec3 inside = (size - abs(local)) / max(fwidth(local), 1e-7);\n"
    "        float second = max(min(inside.x, inside.y), min(max(inside.x, inside.y), inside.z));\n"
    "        return mix(0.6, 1, smoothstep(0.2, 1.4, second));\n"
    "    }\n"
    "    if (pattern == 2) return local.x * (size.z > 0 ? local.z : local.y) > 0 ? 1 : 0.7;\n" /* quarters */
    "    if (pattern == 3) {\n" /* squares on the ground */
    "        vec2 p = (eye + from_eye).xz / square + 0.003, w = max(fwidth(p), 1e-5);\n"
    "        vec2 wave = 2 * (abs(fract((p - w / 2) / 2) - 0.5) - abs(fract((p + w / 2) / 2) - 0.5)) / w;\n"
    "        return 0.94 + 0.06 * wave.x * wave.y;\n"
    "    }\n"
    "    if (pattern == 4) return 1 + 0.7 * tanh(6 * dot(normal.xz, sun.xz));\n" /* slopes stand out on water */
    "    return 1.0;\n"
    "}\n"
    "void main() {\n"
    "    vec3 n = normalize(gl_FrontFacing ? normal : -normal), view = normalize(-from_eye);\n"
    "    float direct = max(dot(n, sun), 0) * sunlight(n);\n"
    "    vec3 ambient = mix(vec3(0.2, 0.19, 0.18), vec3(0.33, 0.38, 0.47), n.y * 0.5 + 0.5) + 0.1 * max(dot(n, view), "
    "0);\n"
    "    vec3 lit = pow(tint.rgb, vec3(2.2)) * shade() * (ambient + vec3(0.85, 0.78, 0.66) * direct);\n"
    "    lit += direct * (pattern == 3 ? 0 : 0.15) * pow(max(dot(n, normalize(sun + view)), 0), 40);\n"
    "    float fog = smoothstep(2 * reach, 12 * reach, length(from_eye));\n"
    "    result = vec4(mix(pow(lit, vec3(1 / 2.2)), haze, fog), tint.a);\n"
    "}\n";

/* Lines are drawn as strips that face the eye, since a core profile has none wider than a pixel. */
static const char line_vertex_shader[] =
    "layout(location = 0) in vec3 from;\n"
    "layout(location = 1) in vec3 to;\n"
    "layout(location = 2) in vec4 paint;\n"
    "uniform mat4 projection;\n"
    "uniform vec3 eye;\n"
    "uniform float half_width;\n"
    "flat out vec4 tint;\n"
    "void main() {\n"
    "    vec3 p = (gl_VertexID < 2 ? from : to) - eye, side = cross(to - from, p);\n"
    "    p += side / max(length(side), 1e-20) * length(p) * half_width * (gl_VertexID % 2 * 2 - 1);\n"
    "    tint = paint;\n"
    "    gl_Position = projection * vec4(p, 1);\n"
    "}\n";

static const char line_fragment_shader[] = "flat in vec4 tint;\n"
                                           "out vec4 result;\n"
                                           "void main() { result = tint; }\n";

#endif
