/* A comparison as an SVG picture: two line charts over time. */
#include "comparison.h"
#include "output.h"

/* In pixels. */
enum {
    PICTURE_WIDTH = 960,
    PANEL_HEIGHT = 300,
    CHART_LEFT = 70,
    CHART_WIDTH = 560,
    CHART_TOP = 45,
    CHART_HEIGHT = 205,
    LEGEND_LEFT = CHART_LEFT + CHART_WIDTH + 20,
    LEGEND_ROW = 20
};

/* Okabe and Ito's colours, which stay distinct to colour-blind readers. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

typedef struct chart {
    FILE *out;
    const comparison *result;
    double largest; /* the value at the top */
} chart;

static void write_escaped(const char *text, FILE *out) {
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&') {
            fprintf(out, "&#%d;", *text);
        } else {
            fputc(*text, out);
        }
    }
}

static void write_text(FILE *out, double x, double y, const char *attributes, const char *text) {
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    write_escaped(text, out);
    fputs("</text>\n", out);
}

static void write_number(FILE *out, double x, double y, const char *attributes, double value) {
    char text[32];
    snprintf(text, sizeof text, "%g", value);
    write_text(out, x, y, attributes, text);
}

static void write_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour, int width) {
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"%d\"/>\n", x1, y1, x2, y2, colour,
            width);
}

/* The 1, 2 or 5 times a power of ten that cuts a span into at most six parts. */
static double tick_spacing(double span) {
    const double least = span / 6, power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static double time_span(const comparison *result) {
    const double span = result->sample_times[result->sample_count - 1] - result->sample_times[0];
    return span > 0 ? span : 1;
}

static double x_of(const chart *panel, double time) {
    return CHART_LEFT + CHART_WIDTH * (time - panel->result->sample_times[0]) / time_span(panel->result);
}

static double y_of(const chart *panel, double value) {
    return CHART_TOP + CHART_HEIGHT * (1 - value / panel->largest);
}

/* Draws the title and the axes of the panel in place `row`, for values from 0 to at least `largest`. */
static chart begin_chart(const comparison *result, FILE *out, int row, const char *title, double largest) {
    const double spacing = tick_spacing(largest > 0 ? largest : 1);
    const int ticks = (int)fmax(1, ceil(largest / spacing));
    const chart panel = {out, result, ticks * spacing};
    fprintf(out, "<g transform=\"translate(0 %d)\">\n", row * PANEL_HEIGHT);
    write_text(out, CHART_LEFT, CHART_TOP - 18, "font-size=\"15\" font-weight=\"bold\"", title);
    for (int tick = 0; tick <= ticks; tick++) {
        const double y = y_of(&panel, tick * spacing);
        write_line(out, CHART_LEFT, y, CHART_LEFT + CHART_WIDTH, y, tick ? "#ddd" : "#555", 1);
        write_number(out, CHART_LEFT - 8, y + 4, "text-anchor=\"end\"", tick * spacing);
    }
    const double bottom = y_of(&panel, 0), interval = tick_spacing(time_span(result));
    const double first = ceil(result->sample_times[0] / interval) * interval;
    for (int tick = 0; tick <= 6 && x_of(&panel, first + tick * interval) < CHART_LEFT + CHART_WIDTH + 1; tick++) {
        const double x = x_of(&panel, first + tick * interval);
        write_line(out, x, bottom, x, bottom + 5, "#555", 1);
        write_number(out, x, bottom + 19, "text-anchor=\"middle\"", first + tick * interval);
    }
    write_text(out, CHART_LEFT + 0.5 * CHART_WIDTH, bottom + 38, "text-anchor=\"middle\"", "time (s)");
    return panel;
}

/* One curve, from its sample `first` on, and its row of the legend. */
static void draw_series(const chart *panel, size_t row, const char *label, const double *values, size_t first) {
    const char *colour = colours[row % COUNT_OF(colours)];
    fprintf(panel->out, "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" points=\"", colour);
    for (size_t i = first; i < panel->result->sample_count; i++) {
        fprintf(panel->out, "%.1f,%.1f ", x_of(panel, panel->result->sample_times[i]), y_of(panel, values[i]));
    }
    fputs("\"/>\n", panel->out);
    const double y = CHART_TOP + LEGEND_ROW * (double)row;
    write_line(panel->out, LEGEND_LEFT, y, LEGEND_LEFT + 18, y, colour, 3);
    write_text(panel->out, LEGEND_LEFT + 24, y + 4, "", label);
}

static void draw_gaps(const comparison *result, FILE *out) {
    const size_t count = result->body_count < COUNT_OF(colours) ? result->body_count : COUNT_OF(colours);
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, result->gaps[i].largest_distance);
    }
    const chart panel = begin_chart(result, out, 0, "Gap between the backends (m), for the first bodies to part",
                                    fmax(largest, result->distance_tolerance));
    for (size_t i = 0; i < count; i++) {
        const body_gap *gap = &result->gaps[i];
        double values[MAX_SAMPLES + 1];
        for (size_t k = 0; k < COUNT_OF(values); k++) {
            values[k] = gap->samples[k];
        }
        char label[LABEL_SIZE];
        output_label(result->contenders[0].loaded.world, result->contenders[0].bodies[gap->index], gap->index, label);
        draw_series(&panel, i, label, values, 0);
    }
    fputs("</g>\n", out);
}

static void draw_costs(const comparison *result, FILE *out) {
    double largest = 0;
    for (size_t i = 0; i < result->contender_count; i++) {
        for (size_t k = 0; k < result->sample_count; k++) {
            largest = fmax(largest, 1000 * result->contenders[i].step_seconds[k]);
        }
    }
    const chart panel = begin_chart(result, out, 1, "Cost of a step (ms)", largest);
    for (size_t i = 0; i < result->contender_count; i++) {
        double values[MAX_SAMPLES + 1];
        for (size_t k = 0; k < COUNT_OF(values); k++) {
            values[k] = 1000 * result->contenders[i].step_seconds[k];
        }
        draw_series(&panel, i, result->contenders[i].name, values, 1);
    }
    fputs("</g>\n", out);
}

void comparison_plot(const comparison *result, FILE *out) {
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            PICTURE_WIDTH, 2 * PANEL_HEIGHT, PICTURE_WIDTH, 2 * PANEL_HEIGHT);
    draw_gaps(result, out);
    draw_costs(result, out);
    fputs("</svg>\n", out);
}
