#include "overlay.h"

#include "font.h"

typedef struct quad {
    rectangle area;
    color paint;
    float glyph; /* negative for a panel */
} quad;

static const char vertex_shader[] =
    "layout(location = 0) in vec4 area;\n"
    "layout(location = 1) in vec4 paint;\n"
    "layout(location = 2) in float glyph;\n"
    "uniform vec3 scale;\n" /* across, down, and one glyph's share of the atlas */
    "out vec2 place;\n"
    "flat out vec4 tint;\n"
    "void main() {\n"
    "    vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2);\n"
    "    place = glyph < 0 ? vec2(-1) : vec2(corner.x, (glyph + corner.y) * scale.z);\n"
    "    tint = paint;\n"
    "    gl_Position = vec4((area.xy + corner * area.zw) * scale.xy + vec2(-1, 1), 0, 1);\n"
    "}\n";

/* The atlas holds distances, of which 0.32 is half the pen's width, and 4 the cell's. */
static const char fragment_shader[] =
    "in vec2 place;\n"
    "flat in vec4 tint;\n"
    "uniform sampler2D atlas;\n"
    "out vec4 result;\n"
    "void main() {\n"
    "    float ink = (0.32 - texture(atlas, place).r) / max(4 * fwidth(place.x), 1e-6) + 0.5;\n"
    "    result = vec4(tint.rgb, tint.a * (place.x < -0.5 ? 1 : clamp(ink, 0, 1)));\n"
    "}\n";

bool overlay_create(overlay *sheet) {
    static unsigned char atlas[FONT_GLYPHS * FONT_HEIGHT * FONT_WIDTH];
    *sheet = (overlay){.program = gl_program(vertex_shader, fragment_shader)};
    font_draw_atlas(atlas);
    gl.GenTextures(1, &sheet->atlas);
    gl.BindTexture(GL_TEXTURE_2D, sheet->atlas);
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_R8, FONT_WIDTH, FONT_GLYPHS * FONT_HEIGHT, 0, GL_RED, GL_UNSIGNED_BYTE, atlas);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl.GenVertexArrays(1, &sheet->array);
    gl.GenBuffers(1, &sheet->buffer);
    gl.BindVertexArray(sheet->array);
    gl.BindBuffer(GL_ARRAY_BUFFER, sheet->buffer);
    gl_attribute(0, 4, sizeof(quad), offsetof(quad, area), true);
    gl_attribute(1, 4, sizeof(quad), offsetof(quad, paint), true);
    gl_attribute(2, 1, sizeof(quad), offsetof(quad, glyph), true);
    return sheet->program != 0;
}

void overlay_destroy(overlay *sheet) {
    free(sheet->quads.items);
}

void overlay_panel(overlay *sheet, rectangle area, color paint) {
    list_add(&sheet->quads, &(quad){area, paint, -1}, sizeof(quad));
}

float overlay_text(overlay *sheet, float x, float y, float right, float height, color paint, const char *text) {
    for (const unsigned char *next = (const unsigned char *)text; *next && x + height / 2 <= right; next++) {
        if ((*next & 0xC0u) == 0x80u) {
            continue; /* the rest of a UTF-8 character, which is shown as one question mark */
        }
        const int glyph = (*next >= FONT_FIRST && *next < FONT_FIRST + FONT_GLYPHS ? *next : '?') - FONT_FIRST;
        list_add(&sheet->quads, &(quad){{x, y, height / 2, height}, paint, (float)glyph}, sizeof(quad));
        x += height / 2;
    }
    return x;
}

void overlay_flush(overlay *sheet, viewport area, float pixels_per_point) {
    gl.Viewport(area.x, area.y, area.width, area.height);
    gl.UseProgram(sheet->program);
    gl.Uniform3f(gl.GetUniformLocation(sheet->program, "scale"), 2 * pixels_per_point / (float)area.width,
                 -2 * pixels_per_point / (float)area.height, 1.0f / FONT_GLYPHS);
    gl.BindTexture(GL_TEXTURE_2D, sheet->atlas);
    gl.BindVertexArray(sheet->array);
    gl.BindBuffer(GL_ARRAY_BUFFER, sheet->buffer);
    gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(sheet->quads.count * sizeof(quad)), sheet->quads.items, GL_STREAM_DRAW);
    gl.DrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)sheet->quads.count);
    sheet->quads.count = 0;
}
