#include "font.h"

#include <math.h>
#include <stddef.h>

/* A point is a digit for its column and a letter for its row, and a space lifts the pen. The baseline is row e, small
 * letters reach n and capitals q. */
static const char *const glyphs[FONT_FIRST + FONT_GLYPHS] = {
    ['!'] = "4q4i 4e4f",
    ['"'] = "2q2m 6q6m",
    ['#'] = "3p2f 6p5f 0m8m 0i8i",
    ['$'] = "8o7p5q3q1p0n1l3k5k7j8h7f5e3e1f0g 4r4c",
    ['%'] = "0e8q 1q3q3n1n1q 5h7h7e5e5h",
    ['&'] = "8e2m1o2q4q5o4m0i0g2e4e6g8k",
    ['\''] = "4q4m",
    ['('] = "6r4o3l3i4f6c",
    [')'] = "2r4o5l5i4f2c",
    ['*'] = "4p4h 1n7j 7n1j",
    ['+'] = "4n4f 0j8j",
    [','] = "4f4e3b",
    ['-'] = "1j7j",
    ['.'] = "4e4f",
    ['/'] = "1d7r",
    ['0'] = "3e1f0i0m1p3q5q7p8m8i7f5e3e 3i5m",
    ['1'] = "1o4q4e 1e7e",
    ['2'] = "0o1p3q5q7p8n7l0e8e",
    ['3'] = "0p3q5q7p8n7l4k7j8h7f5e3e0f",
    ['4'] = "6e6q0h8h",
    ['5'] = "7q1q1l5l7k8i8h7f5e3e0f",
    ['6'] = "7q4q2p0m0h1f3e5e7f8h8i7k5l3l0j",
    ['7'] = "0q8q3e",
    ['8'] = "3k1l0n1p3q5q7p8n7l5k3k1j0h1f3e5e7f8h7j5k",
    ['9'] = "1e4e6f8i8n7p5q3q1p0n0m1k3j5j8l",
    [':'] = "4e4f 4l4m",
    [';'] = "4f4e3b 4l4m",
    ['<'] = "8n0j8f",
    ['='] = "0l8l 0h8h",
    ['>'] = "0n8j0f",
    ['?'] = "1p3q5q7p7m4k4i 4e4f",
    ['@'] = "7d3d1f0i0m1o3q6q8o8h4h3j4m8m",
    ['A'] = "0e4q8e 2i6i",
    ['B'] = "0k5k7l7p5q0q0e5e7f8h7j5k",
    ['C'] = "8o7p5q3q1p0m0i1f3e5e7f8g",
    ['D'] = "0e0q4q7o8l8j7g4e0e",
    ['E'] = "8q0q0e8e 0k6k",
    ['F'] = "8q0q0e 0k6k",
    ['G'] = "8o7p5q3q1p0m0i1f3e5e7f8g8k5k",
    ['H'] = "0e0q 8e8q 0k8k",
    ['I'] = "4e4q 1e7e 1q7q",
    ['J'] = "3q7q7h6f4e2e0f",
    ['K'] = "0e0q 8q0i 3l8e",
    ['L'] = "0q0e8e",
    ['M'] = "0e0q4j8q8e",
    ['N'] = "0e0q8e8q",
    ['O'] = "3e1f0i0m1p3q5q7p8m8i7f5e3e",
    ['P'] = "0e0q5q7p8n8m7k5j0j",
    ['Q'] = "3e1f0i0m1p3q5q7p8m8i7f5e3e 5g8c",
    ['R'] = "0e0q5q7p8n8m7k5j0j 4j8e",
    ['S'] = "8o7p5q3q1p0n1l3k5k7j8h7f5e3e1f0g",
    ['T'] = "0q8q 4q4e",
    ['U'] = "0q0h1f3e5e7f8h8q",
    ['V'] = "0q4e8q",
    ['W'] = "0q1e4l7e8q",
    ['X'] = "0e8q 0q8e",
    ['Y'] = "0q4k8q 4k4e",
    ['Z'] = "0q8q0e8e",
    ['['] = "6r3r3c6c",
    ['\\'] = "1r7d",
    [']'] = "2r5r5c2c",
    ['^'] = "1m4q7m",
    ['_'] = "0b8b",
    ['`'] = "3r5p",
    ['a'] = "1m3n5n7m8k8e 8j3j1i0g1f2e4e8g",
    ['b'] = "0r0e 0l1m3n5n7m8k8h7f5e3e1f0g",
    ['c'] = "7m5n3n1m0k0h1f3e5e7f",
    ['d'] = "8r8e 8l7m5n3n1m0k0h1f3e5e7f8g",
    ['e'] = "0j8j8k7m5n3n1m0k0h1f3e5e7f",
    ['f'] = "8r5r4q3o3e 0m7m",
    ['g'] = "8n8d7b5a3a1b 8l7m5n3n1m0k0h1f3e5e7f8g",
    ['h'] = "0r0e 0k2m4n6n7m8k8e",
    ['i'] = "1n4n4e 1e7e 4q4r",
    ['j'] = "2n6n6c4a1a 6q6r",
    ['k'] = "1r1e 7n1h 3j8e",
    ['l'] = "1r4r4g5e8e",
    ['m'] = "0e0n 0m2n4m4e 4m6n8m8e",
    ['n'] = "0n0e 0k2m4n6n7m8k8e",
    ['o'] = "3e1f0h0k1m3n5n7m8k8h7f5e3e",
    ['p'] = "0n0a 0l1m3n5n7m8k8h7f5e3e1f0g",
    ['q'] = "8n8a 8l7m5n3n1m0k0h1f3e5e7f8g",
    ['r'] = "1n1e 1k3m5n8n",
    ['s'] = "7m5n3n1m1k3j5i7h7f5e3e0f",
    ['t'] = "3q3g4e8e 0n7n",
    ['u'] = "8n8e 0n0h1f2e4e6f8h",
    ['v'] = "0n4e8n",
    ['w'] = "0n2e4k6e8n",
    ['x'] = "0e8n 0n8e",
    ['y'] = "0n4e 8n3b2a0a",
    ['z'] = "1n7n1e7e",
    ['{'] = "7r5r4q4l2j4i4d5c7c",
    ['|'] = "4r4b",
    ['}'] = "1r3r4q4l6j4i4d3c1c",
    ['~'] = "0j2k6i8j",
};

/* A cell is 12 columns by 24 rows, and column 0 and row a lie this far inside its left and lower sides. */
static const float texels_per_step = FONT_WIDTH / 12.0f;
static const float left_margin = 2, lower_margin = 3;

static float distance_to_segment(const char *ends, float x, float y) {
    const float dx = (float)(ends[2] - ends[0]), dy = (float)(ends[3] - ends[1]);
    x -= (float)(ends[0] - '0');
    y -= (float)(ends[1] - 'a');
    const float along = fminf(fmaxf((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1);
    return hypotf(x - along * dx, y - along * dy);
}

static float distance_to_strokes(const char *strokes, float x, float y) {
    float least = INFINITY;
    while (strokes && strokes[2] != '\0') {
        if (strokes[2] == ' ') {
            strokes += 3;
        }
        least = fminf(least, distance_to_segment(strokes, x, y));
        strokes += 2;
    }
    return least;
}

void font_draw_atlas(unsigned char atlas[FONT_GLYPHS * FONT_HEIGHT * FONT_WIDTH]) {
    for (int row = 0; row < FONT_GLYPHS * FONT_HEIGHT; row++) {
        const char *strokes = glyphs[FONT_FIRST + row / FONT_HEIGHT];
        const float y = ((float)(FONT_HEIGHT - row % FONT_HEIGHT) - 0.5f) / texels_per_step - lower_margin;
        for (int column = 0; column < FONT_WIDTH; column++) {
            const float x = ((float)column + 0.5f) / texels_per_step - left_margin;
            const float share = distance_to_strokes(strokes, x, y) * texels_per_step / (FONT_WIDTH / 4.0f);
            atlas[row * FONT_WIDTH + column] = (unsigned char)(255 * fminf(share, 1));
        }
    }
}
